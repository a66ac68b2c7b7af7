#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "services/net/listen/http_listener.hpp"
#include "services/viewer/catalog.hpp"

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
  std::optional<net::HttpListener> listener_;
};

}  // namespace hindsight::viewer
