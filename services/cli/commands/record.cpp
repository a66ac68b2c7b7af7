#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/service_flags.hpp"
#include "services/cli/io/stop_signal.hpp"

namespace hindsight::cli {

void add_record(Command& program) {
  Command command =
      program.subcommand("record", "Store the events that games publish, until SIGINT or SIGTERM",
                         "hindsight record --log matches");
  auto& listening = command.arguments<ListeningFlags>();
  auto& admitting = command.arguments<AdmittingFlags>();
  auto& keeping = command.arguments<LogKeepingFlags>();
  listening.add_to(command);
  admitting.add_to(command, listening);
  keeping.add_to(command);
  command.run([&listening, &admitting, &keeping] {
    return listening.serve([&](Metrics& metrics, const AnnounceReady& announce) {
      recorder::RecorderOptions options = keeping.options(listening);
      options.limits = admitting.limits();
      options.http = admitting.http;
      recorder::Recorder recorder(options, metrics);
      announce({recorder.endpoint(), recorder.feed_endpoint(), recorder.http_url()});
      recorder.run(stop_requested);
    });
  });
}

}  // namespace hindsight::cli
