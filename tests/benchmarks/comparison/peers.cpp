#include "tests/benchmarks/comparison/peers.hpp"

#include <deque>

#include "services/cluster/nats.hpp"
#include "tests/benchmarks/comparison/load.hpp"
#include "tests/benchmarks/comparison/table.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/nats_servers.hpp"
#include "tests/support/program.hpp"

namespace hindsight::comparison {
namespace {

std::vector<File> encode_commands(std::span<const std::string> messages, std::size_t connections) {
  std::vector<std::string> commands(connections);
  for (std::size_t index = 0; index < messages.size(); ++index) {
    commands[index % connections] +=
        fmt::format("*5\r\n$4\r\nXADD\r\n$1\r\ns\r\n$1\r\n*\r\n$1\r\ne\r\n${}\r\n{}\r\n",
                    messages[index].size(), messages[index]);
  }
  std::vector<File> files;
  for (const std::string& text : commands) {
    files.emplace_back(File::temporary()).write_at(0, text);
    files.back().sync();  // Or the server's first sync would wait for it.
  }
  return files;
}

}  // namespace

double seconds_into_redis(std::span<const std::string> messages, std::size_t connections) {
  const std::vector<File> inputs = encode_commands(messages, connections);
  const TemporaryDirectory data;
  const std::string port = test::free_ports(1).front();
  // Snapshots, rewriting its log and latency statistics would all slow it, and so would small stream nodes.
  const ChildProcess server({"redis-server",
                             "--bind",
                             "127.0.0.1",
                             "--port",
                             port,
                             "--dir",
                             data.path(),
                             "--appendonly",
                             "yes",
                             "--appendfsync",
                             "always",
                             "--save",
                             "",
                             "--auto-aof-rewrite-percentage",
                             "0",
                             "--latency-tracking",
                             "no",
                             "--stream-node-max-bytes",
                             "65536",
                             "--stream-node-max-entries",
                             "0",
                             "--logfile",
                             data / "log"});
  const auto holds = [&port](std::size_t entries) {
    return test::run_program({"redis-cli", "-p", port, "XLEN", "s"}).out == fmt::format("{}\n", entries);
  };
  if (!test::eventually([&] { return holds(0); })) throw Error("redis-server did not start");

  const double seconds = seconds_of([&] {
    std::deque<ChildProcess> clients;
    for (const File& input : inputs)
      clients.emplace_back(std::vector<std::string>{"redis-cli", "-p", port, "--pipe"}, -1,
                           input.descriptor());
    for (ChildProcess& client : clients) client.wait();
  });
  if (!holds(messages.size())) throw Error("Redis did not store every entry");
  return seconds;
}

double seconds_into_jetstream(std::span<const std::string> messages) {
  using cluster::check_nats;
  constexpr std::size_t kMostUnanswered = 8192;
  const test::NatsServers servers(1);
  const cluster::Nats nats({.urls = {servers.urls()}});
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = options.PublishAsync.StallWait = 60'000;
  options.PublishAsync.MaxPending = static_cast<std::int64_t>(
      std::min(kMostUnanswered, kBytesInFlight / messages[messages.size() / 2].size()));
  jsCtx* opened = nullptr;
  check_nats(natsConnection_JetStream(&opened, nats.connection(), &options), "use JetStream");
  const cluster::NatsHandle<jsCtx, jsCtx_Destroy> jetstream(opened);
  jsStreamConfig stream;
  jsStreamConfig_Init(&stream);
  stream.Name = "s";
  stream.Storage = js_FileStorage;
  check_nats(js_AddStream(nullptr, opened, &stream, nullptr, nullptr), "make a stream");

  const double seconds = seconds_of([&] {
    for (const std::string& message : messages)
      check_nats(js_PublishAsync(opened, "s", message.data(), static_cast<int>(message.size()), nullptr),
                 "publish");
    check_nats(js_PublishAsyncComplete(opened, nullptr), "publish");
  });
  jsStreamInfo* stored = nullptr;
  check_nats(js_GetStreamInfo(&stored, opened, "s", nullptr, nullptr), "read the stream");
  const cluster::NatsHandle<jsStreamInfo, jsStreamInfo_Destroy> owned(stored);
  if (stored->State.Msgs != messages.size()) throw Error("JetStream did not store every message");
  return seconds;
}

}  // namespace hindsight::comparison
