#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

namespace httplib {
class Server;
}  // namespace httplib

namespace hindsight::net {

// Binds an HTTP server, and runs it on threads of its own for as long as this object lives. The server must
// have its routes already, and must outlive it.
class HttpListener {
 public:
  // Port 0 lets the system pick. An IPv6 host is in brackets. Throws Error if it cannot listen there.
  HttpListener(httplib::Server& server, const std::string& host, std::uint16_t port);
  HttpListener(HttpListener&&) = delete;
  ~HttpListener();

  // Such as http://127.0.0.1:9447, with the real port.
  const std::string& url() const { return url_; }

 private:
  httplib::Server* server_;
  std::string url_;
  std::atomic<bool> has_ended_ = false;
  std::thread thread_;
};

}  // namespace hindsight::net
