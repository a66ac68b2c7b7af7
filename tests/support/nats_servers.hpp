#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/os/temporary_directory.hpp"

namespace hindsight::test {

// For servers that must be told their ports before they start. The system picks them.
std::vector<std::string> free_ports(std::size_t count);

// Real nats-server processes with JetStream, named n0, n1 and so on. More than one make a cluster.
class NatsServers {
 public:
  explicit NatsServers(std::size_t count, std::vector<std::string> flags = {});

  // All of them, with commas.
  std::string urls() const;
  ChildProcess& process(std::size_t server) const { return *processes_.at(server); }
  std::string store(std::size_t server) const { return data_ / ("n" + std::to_string(server)); }
  void kill(std::size_t server) { processes_.at(server).reset(); }
  // For those that start from now on.
  void set_flags(std::vector<std::string> flags) { flags_ = std::move(flags); }
  // Returns once it takes connections.
  void start(std::size_t server);

 private:
  TemporaryDirectory data_;
  std::vector<std::string> flags_;
  std::vector<std::string> client_ports_;
  std::vector<std::string> route_ports_;
  std::vector<std::unique_ptr<ChildProcess>> processes_;
};

}  // namespace hindsight::test
