#include "tests/support/nats_servers.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>

#include "base/error/error.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::test {
namespace {

std::string url_list(const std::vector<std::string>& ports) {
  std::string list;
  for (const std::string& port : ports)
    list += (list.empty() ? "nats://127.0.0.1:" : ",nats://127.0.0.1:") + port;
  return list;
}

}  // namespace

std::vector<std::string> free_ports(std::size_t count) {
  std::vector<int> held;
  std::vector<std::string> ports;
  while (ports.size() < count) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    held.push_back(::socket(AF_INET, SOCK_STREAM, 0));
    if (::bind(held.back(), generic, size) != 0 || ::getsockname(held.back(), generic, &size) != 0)
      throw Error("no port is free");
    ports.push_back(std::to_string(ntohs(address.sin_port)));
  }
  for (const int descriptor : held) ::close(descriptor);
  return ports;
}

NatsServers::NatsServers(std::size_t count, std::vector<std::string> flags)
    : flags_(std::move(flags)), client_ports_(free_ports(2 * count)), processes_(count) {
  route_ports_.assign(client_ports_.begin() + static_cast<std::ptrdiff_t>(count), client_ports_.end());
  client_ports_.resize(count);
  for (std::size_t server = 0; server < count; ++server) start(server);
}

std::string NatsServers::urls() const { return url_list(client_ports_); }

void NatsServers::start(std::size_t server) {
  const std::string name = "n" + std::to_string(server);
  const std::string log = write_file(data_ / (name + ".log"), "");
  // Debian puts it where only root's PATH looks.
  const char* program =
      std::filesystem::exists("/usr/sbin/nats-server") ? "/usr/sbin/nats-server" : "nats-server";
  std::vector<std::string> words{
      program,       "--name",      name,          "--addr", "127.0.0.1", "--port", client_ports_[server],
      "--jetstream", "--store_dir", store(server), "--log",  log};
  if (processes_.size() > 1) {
    words.insert(words.end(), {"--cluster_name", "test", "--cluster", url_list({route_ports_[server]}),
                               "--routes", url_list(route_ports_)});
  }
  words.insert(words.end(), flags_.begin(), flags_.end());
  processes_[server] = std::make_unique<ChildProcess>(words);
  if (!eventually([&log] { return read_file(log).find("Server is ready") != std::string::npos; })) {
    throw Error("nats-server did not start: {}", read_file(log));
  }
}

}  // namespace hindsight::test
