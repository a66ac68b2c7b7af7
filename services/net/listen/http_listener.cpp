#include "services/net/listen/http_listener.hpp"

#include <httplib.h>

#include <cerrno>
#include <system_error>

#include "base/error/error.hpp"
#include "services/net/listen/endpoint.hpp"

namespace hindsight::net {

HttpListener::HttpListener(httplib::Server& server, const std::string& host, std::uint16_t port)
    : server_(&server) {
  const std::string address = HostAndPort{host}.bare_host();
  // The library's default would let two servers share a port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = 0;
  const int bound =
      port == 0 ? server.bind_to_any_port(address) : (server.bind_to_port(address, port) ? port : -1);
  if (bound < 0) {
    throw Error("cannot listen on {}:{}: {}", host, port,
                errno != 0 ? std::generic_category().message(errno) : "it is not an address of this machine");
  }
  url_ = fmt::format("http://{}:{}", host, bound);
  thread_ = std::thread([this] {
    server_->listen_after_bind();
    has_ended_ = true;
  });
}

HttpListener::~HttpListener() {
  // A server that has not begun would miss stop().
  while (!server_->is_running() && !has_ended_) std::this_thread::yield();
  server_->stop();
  thread_.join();
}

}  // namespace hindsight::net
