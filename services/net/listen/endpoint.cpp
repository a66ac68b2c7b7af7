#include "services/net/listen/endpoint.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <filesystem>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/net/connect/port.hpp"

namespace hindsight {
namespace {

bool has_listener(const std::string& path) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int probe = ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool answers =
      ::connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 || errno == EAGAIN;
  ::close(probe);
  return answers;
}

// ZeroMQ deletes whatever is at the path, be it a file or the socket of a running recorder.
void check_path(const std::string& endpoint, const std::string& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  if (!exists(status)) return;
  if (!is_socket(status)) throw Error("cannot listen on {}: there is a file at that path", endpoint);
  if (has_listener(path)) throw Error("cannot listen on {}: Address already in use", endpoint);
}

}  // namespace

bool is_loopback(std::string_view endpoint) {
  if (endpoint.starts_with("ipc://") || endpoint.starts_with("inproc://")) return true;
  if (!endpoint.starts_with("tcp://")) return false;
  endpoint.remove_prefix(std::string_view("tcp://").size());
  const std::string host(endpoint.substr(0, endpoint.rfind(':')));
  std::array<unsigned char, 4> address{};
  return host == "localhost" || host == "lo" || host == "[::1]" ||
         (::inet_pton(AF_INET, host.c_str(), address.data()) == 1 && address[0] == 127);
}

std::string bindable(const std::string& endpoint) {
  const std::size_t separator = endpoint.find("://");
  if (separator == std::string::npos)
    throw Error("cannot listen on {}: an endpoint looks like tcp://127.0.0.1:7447", in_quotes(endpoint));
  const std::string address = endpoint.substr(separator + 3);
  if (endpoint.starts_with("ipc://")) check_path(endpoint, address);
  if (!endpoint.starts_with("tcp://")) return endpoint;
  if (!endpoint.ends_with(":*") && !ends_in_port(endpoint))
    throw Error("cannot listen on {}: the port must be * or a number up to 65535", endpoint);
  // ZeroMQ binds to addresses and interfaces, and never looks a name up.
  return address.starts_with("localhost:") ? "tcp://127.0.0.1" + address.substr(address.find(':')) : endpoint;
}

HostAndPort HostAndPort::parse(const std::string& address, std::string_view flag) {
  const std::size_t colon = address.rfind(':');
  const std::string digits = address.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  if (colon == std::string::npos || colon == 0 || address.find('/') != std::string::npos ||
      (digits != "*" && (error != std::errc() || *end != '\0'))) {
    throw Error("{} takes HOST:PORT, such as 127.0.0.1:9447, not {}", flag, in_quotes(address));
  }
  const std::string host = address.substr(0, colon);
  return {host == "*" ? "0.0.0.0" : host, port};
}

}  // namespace hindsight
