#include "services/cli/commands.hpp"
#include "services/cli/output.hpp"
#include "services/cli/service_log.hpp"
#include "services/cli/stop_signal.hpp"
#include "services/recorder/recorder.hpp"

namespace hindsight::cli {

void add_record(Command& program) {
  struct Arguments {
    std::string log;
    recorder::RecorderOptions recorder;
  };
  Command command =
      program.subcommand("record", "Store the events that games publish, until SIGINT or SIGTERM",
                         "hindsight record --log matches");
  auto& arguments = command.arguments<Arguments>();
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
  command.run([&arguments, &options] {
    catch_stop_signals();
    start_service_log();
    options.log = arguments.log;
    recorder::Metrics metrics;
    recorder::Recorder recorder(options, metrics);
    print("listening on " + recorder.endpoint() + "\n");
    recorder.run(stop_requested);
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
