#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/service_flags.hpp"
#include "services/cli/io/stop_signal.hpp"

namespace hindsight::cli {

void add_record(Command& program) {
  Command command =
      program.subcommand("record", "Store the events that games publish, until SIGINT or SIGTERM",
                         "hindsight record --log matches");
  auto& listening = command.arguments<ListeningFlags>();
  auto& keeping = command.arguments<LogKeepingFlags>();
  listening.add_to(command);
  keeping.add_to(command);
  command.run([&listening, &keeping] {
    return listening.serve([&](Metrics& metrics, const AnnounceReady& announce) {
      recorder::Recorder recorder(keeping.options(listening), metrics);
      announce(recorder.endpoint(), recorder.feed_endpoint());
      recorder.run(stop_requested);
    });
  });
}

}  // namespace hindsight::cli
