#include "services/cli/commands.hpp"
#include "services/cli/follow.hpp"
#include "services/cli/key_files.hpp"
#include "services/cli/output.hpp"
#include "services/cli/quantities.hpp"
#include "services/cli/replay_flags.hpp"
#include "services/cli/service_log.hpp"
#include "services/cli/stop_signal.hpp"
#include "services/recorder/housekeeping.hpp"
#include "services/recorder/metrics_server.hpp"
#include "services/recorder/recorder.hpp"

namespace hindsight::cli {
namespace {

struct RecordArguments {
  std::string log;
  recorder::RecorderOptions recorder;
  std::string checkpoint_file;
  double checkpoint_seconds = 60;
  std::string checkpoint_key;
  std::optional<std::string> max_age;
  std::optional<std::string> max_size;
  std::string metrics;
  bool no_verify = false;
  RuleFlags rules;
  double silence_seconds = 0;
};

recorder::HousekeepingOptions housekeeping_options(const RecordArguments& arguments) {
  recorder::HousekeepingOptions options{arguments.checkpoint_file,
                                        std::chrono::duration<double>(arguments.checkpoint_seconds),
                                        read_signing_key(arguments.checkpoint_key)};
  if (arguments.max_age) options.max_age = parse_age_flag("--max-age", *arguments.max_age);
  if (arguments.max_size) options.max_bytes = parse_size_flag("--max-size", *arguments.max_size);
  return options;
}

Exit run_recorder(const RecordArguments& arguments) {
  catch_stop_signals();
  start_service_log();
  recorder::Housekeeping housekeeping(housekeeping_options(arguments), arguments.log);
  recorder::RecorderOptions options = arguments.recorder;
  options.log = arguments.log;
  options.housekeeping = [&housekeeping](storage::LogWriter& log, bool is_last) {
    housekeeping.run(log, is_last);
  };
  options.feed.verify = !arguments.no_verify;
  options.feed.live = live_options(arguments.rules.options(), arguments.silence_seconds);
  recorder::Metrics unwatched;
  std::optional<recorder::MetricsServer> metrics;
  if (!arguments.metrics.empty()) metrics.emplace(arguments.metrics, options.access.insecure);
  recorder::Recorder recorder(options, metrics ? *metrics : unwatched);
  std::string ready = "listening on " + recorder.endpoint() + "\n";
  if (!recorder.feed_endpoint().empty()) ready += "feed on " + recorder.feed_endpoint() + "\n";
  if (metrics) ready += "metrics on " + metrics->url() + "\n";
  print(ready);
  recorder.run(stop_requested);
  return Exit::ok;
}

}  // namespace

void add_record(Command& program) {
  Command command =
      program.subcommand("record", "Store the events that games publish, until SIGINT or SIGTERM",
                         "hindsight record --log matches");
  auto& arguments = command.arguments<RecordArguments>();
  recorder::RecorderOptions& options = arguments.recorder;
  command.allow_config_file();
  command.option("--log", &arguments.log, "DIR", "The log, which is made if it is missing").required();
  command.option("--listen", &options.endpoint, "ENDPOINT",
                 "Where to listen. A port of * is chosen by the system");
  command.option("--key", &options.access.secret_key_file, "FILE",
                 "The recorder's secret key, from hindsight keygen");
  command.option("--allow", &options.access.allow_list_file, "FILE",
                 "Who may do what. It is read again when it changes");
  command.flag("--insecure", &options.access.insecure,
               "Listen beyond loopback with no keys, so that anyone may write and read");
  const Option checkpoints =
      command.option("--checkpoints", &arguments.checkpoint_file, "FILE", "Append checkpoints to this file");
  command.option("--checkpoint-every", &arguments.checkpoint_seconds, "S", "How often, if the log has grown")
      .between(0, 1e9)
      .needs(checkpoints);
  command
      .option("--checkpoint-key", &arguments.checkpoint_key, "FILE",
              "Sign them with this key, from audit keygen")
      .needs(checkpoints);
  command.option("--max-age", &arguments.max_age, "AGE",
                 "Prune matches that have been idle this long, such as 30d");
  command.option("--max-size", &arguments.max_size, "SIZE",
                 "Prune the oldest matches when the log passes this size, such as 20G");
  command.option("--feed", &options.feed.fan_out_endpoint, "ENDPOINT",
                 "Also publish to plain SUB sockets here");
  command.option("--metrics", &arguments.metrics, "HOST:PORT", "Serve /metrics and /health here");
  command.flag("--no-verify", &arguments.no_verify, "Do not check matches as they are recorded");
  arguments.rules.add_to(command);
  add_silence_flag(command, arguments.silence_seconds);
  command.run([&arguments] { return run_recorder(arguments); });
}

}  // namespace hindsight::cli
