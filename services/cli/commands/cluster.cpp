#include <fmt/format.h>

#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/flags/service_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cluster/gateway.hpp"
#include "services/cluster/worker.hpp"

namespace hindsight::cli {
namespace {

cluster::NatsOptions& add_nats_flags(Command& command) {
  auto& nats = command.arguments<cluster::NatsOptions>();
  command
      .option("--nats", &nats.urls, "URL",
              "A NATS server, nats:// or tls://, or several with commas. May be repeated")
      .required();
  command.option("--cluster-name", &nats.name, "NAME", "What the streams and subjects start with");
  command.option("--nats-credentials", &nats.credentials_file, "FILE",
                 "A private file: a .creds file, USER:PASSWORD, or a token");
  command.option("--nats-ca", &nats.ca_file, "FILE",
                 "Use TLS, and trust this authority besides the system's");
  Option certificate = command.option("--nats-cert", &nats.certificate_file, "FILE",
                                      "Use TLS, with this certificate of our own");
  Option key = command.option("--nats-key", &nats.certificate_key_file, "FILE", "Its key, in a private file");
  certificate.needs(key);
  key.needs(certificate);
  return nats;
}

void add_gateway(Command& parent) {
  struct Arguments {
    ListeningFlags listening;
    AdmittingFlags admitting;
    cluster::StreamSettings streams;
    std::optional<std::string> max_age;
  };
  Command command =
      parent.subcommand("gateway", "Stand in for a recorder, and write to JetStream",
                        "hindsight cluster gateway --nats nats://127.0.0.1:4222 --partitions 2 --replicas 3");
  auto& arguments = command.arguments<Arguments>();
  arguments.listening.add_to(command);
  arguments.admitting.add_to(command, arguments.listening);
  auto& nats = add_nats_flags(command);
  command.option("--partitions", &arguments.streams.partitions, "N", "How many. It cannot be changed later")
      .between(1, 4096);
  command.option("--replicas", &arguments.streams.replicas, "N", "How many servers keep each").between(1, 5);
  command.option("--stream-age", &arguments.max_age, "AGE",
                 "How long JetStream keeps a batch, such as 7d. For ever by default");
  command.run([&arguments, &nats] {
    if (arguments.max_age) arguments.streams.max_age = parse_age_flag("--stream-age", *arguments.max_age);
    return arguments.listening.serve([&](Metrics& metrics, const AnnounceReady& announce) {
      cluster::run_gateway(
          {nats, arguments.streams, arguments.listening.endpoint, arguments.listening.access,
           arguments.admitting.limits(), arguments.admitting.http},
          metrics,
          [&](const std::string& endpoint, const std::string& url) {
            announce({.endpoint = endpoint, .http = url});
          },
          stop_requested);
    });
  });
}

void add_worker(Command& parent) {
  struct Arguments {
    cluster::WorkerOptions worker;
    ListeningFlags listening{.endpoint = worker.recorder.endpoint};
    LogKeepingFlags keeping;
  };
  Command command =
      parent.subcommand("worker", "Store and verify one partition, and serve its subscribers",
                        "hindsight cluster worker --nats nats://127.0.0.1:4222 --partition 0 --log part-0");
  auto& arguments = command.arguments<Arguments>();
  arguments.listening.add_to(command);
  auto& nats = add_nats_flags(command);
  command.option("--partition", &arguments.worker.partition, "K", "Which, counted from 0").required();
  command.flag("--skip-lost", &arguments.worker.skip_lost,
               "Go on, though the stream no longer has all that the log lacks");
  arguments.keeping.add_to(command);
  command.run([&arguments, &nats] {
    arguments.worker.nats = nats;
    arguments.worker.recorder = arguments.keeping.options(arguments.listening);
    return arguments.listening.serve([&](Metrics& metrics, const AnnounceReady& announce) {
      cluster::run_worker(
          arguments.worker, metrics,
          [&](const std::string& endpoint, const std::string& feed) { announce({endpoint, feed}); },
          stop_requested);
    });
  });
}

std::string partitions_json(const std::vector<cluster::PartitionStatus>& statuses) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("partitions").begin_array();
  for (const cluster::PartitionStatus& status : statuses) {
    json.begin_object()
        .field("partition", &status - statuses.data())
        .field("leader", status.leader)
        .field("batches", status.batches);
    json.field("has_worker", status.lag.has_value())
        .field("lag", status.lag.value_or(status.batches))
        .end_object();
  }
  json.end_array().end_object();
  return text + '\n';
}

std::string partitions_text(const std::vector<cluster::PartitionStatus>& statuses) {
  TextTable table("rlrr");
  table.add({"partition", "leader", "batches", "lag"});
  for (const cluster::PartitionStatus& status : statuses) {
    table.add({std::to_string(&status - statuses.data()), printable(status.leader),
               std::to_string(status.batches), status.lag ? std::to_string(*status.lag) : "no worker"});
  }
  return table.text("");
}

void add_cluster_status(Command& parent) {
  Command command =
      parent.subcommand("status", "Show how many batches each partition's worker has yet to store",
                        "hindsight cluster status --nats nats://127.0.0.1:4222");
  auto& nats = add_nats_flags(command);
  auto& format = command.arguments<std::string>();
  add_text_or_json_flag(command, format);
  command.run([&nats, &format] {
    const std::vector<cluster::PartitionStatus> statuses = cluster::read_status(nats);
    print(format == "json" ? partitions_json(statuses) : partitions_text(statuses));
    return Exit::ok;
  });
}

}  // namespace

void add_cluster(Command& program) {
  Command parent = program.subcommand("cluster", "Record on several machines, through NATS JetStream",
                                      "hindsight cluster status --nats nats://127.0.0.1:4222");
  add_gateway(parent);
  add_worker(parent);
  add_cluster_status(parent);
}

}  // namespace hindsight::cli
