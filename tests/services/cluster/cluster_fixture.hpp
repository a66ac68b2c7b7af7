#pragma once

#include <gmock/gmock.h>

#include <array>
#include <optional>

#include "services/cluster/partitions.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/nats_servers.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {

// Real NATS servers, gateways and workers, for two partitions.
class Cluster : public testing::Test {
 protected:
  void start_nats(std::size_t servers, std::vector<std::string> flags = {}) {
    nats.emplace(servers, std::move(flags));
    common = {"--nats", nats->urls()};
    replicas = std::to_string(servers);
  }

  std::vector<std::string> command(const char* verb, std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"cluster", verb});
    flags.insert(flags.end(), common.begin(), common.end());
    return flags;
  }

  // Both return the endpoint.
  std::string start_gateway(std::size_t which, std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--listen", "tcp://127.0.0.1:*", "--partitions", "2", "--replicas", replicas});
    return gateways.at(which).emplace(command("gateway", flags))->read_endpoint();
  }
  std::string start_worker(std::size_t partition, std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--partition", std::to_string(partition), "--log", log(partition)});
    return workers.at(partition).emplace(command("worker", flags))->read_endpoint();
  }

  std::string log(std::size_t partition) const { return scratch / ("part-" + std::to_string(partition)); }
  std::string status() const { return run_hindsight(command("status", {"--format", "json"})).out; }

  bool workers_catch_up() const {
    return eventually([this] {
      return testing::Value(status(), testing::ContainsRegex(R"(true,"lag":0\}.*true,"lag":0\})"));
    });
  }

  static Ran publish(const std::string& endpoint, const std::string& text,
                     std::vector<std::string> flags = {"--timeout", "60"}) {
    flags.insert(flags.begin(), {"publish", "-", "--to", endpoint});
    return run_hindsight(flags, R"({"match":"m","source":"a","type":"note","text":")" + text + "\"}");
  }

  TemporaryDirectory scratch;
  std::optional<NatsServers> nats;
  std::vector<std::string> common;
  std::string replicas;
  std::array<std::optional<Running>, 2> gateways;
  std::array<std::optional<Running>, 2> workers;
  const std::size_t own = cluster::partition_of("m", 2);
};

}  // namespace hindsight::test
