#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Addresses that a process is to listen on.
namespace hindsight {

// Whether only this machine can reach a ZeroMQ endpoint.
bool is_loopback(std::string_view endpoint);

// What to give to zmq_bind(). Throws where that would succeed and do the wrong thing.
std::string bindable(const std::string& endpoint);

// Where an HTTP server listens.
struct HostAndPort {
  std::string host;        // An IPv6 address is in brackets.
  std::uint16_t port = 0;  // 0 lets the system pick.

  // Reads HOST:PORT, where the port may be *. Throws, naming `flag`.
  static HostAndPort parse(const std::string& address, std::string_view flag);
  bool is_loopback() const { return hindsight::is_loopback("tcp://" + host + ":0"); }
  std::string bare_host() const { return host.starts_with('[') ? host.substr(1, host.size() - 2) : host; }
};

}  // namespace hindsight
