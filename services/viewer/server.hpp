#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "services/viewer/catalog.hpp"

namespace httplib {
class Server;
}  // namespace httplib

namespace hindsight::viewer {

// Serves the debugger on loopback for as long as it lives. It only reads, and never from a path that a
// request gives.
class Server {
 public:
  // Port 0 lets the system pick. Throws Error if it cannot listen.
  Server(Catalog& catalog, std::uint16_t port);
  ~Server();

  std::string address() const;

 private:
  std::unique_ptr<httplib::Server> http_;
  int port_ = 0;
  std::jthread listener_;
};

}  // namespace hindsight::viewer
