#include "base/error/error.hpp"
#include "replay/input/import.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/sender/blocking_sender.hpp"

namespace hindsight::cli {

void add_publish(Command& program) {
  struct Arguments {
    InputFlags input;
    PublisherOptions publisher{.endpoints = {}};
    double timeout_seconds = 5;
  };
  Command command = program.subcommand("publish", "Send events to a recorder, and wait until all are durable",
                                       "hindsight publish bug.jsonl --to tcp://127.0.0.1:7447");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_with_renaming_to(command);
  command
      .option("--to", &arguments.publisher.endpoints, "ENDPOINT",
              "The recorder. Repeat it to fail over among gateways")
      .required();
  command
      .option("--timeout", &arguments.timeout_seconds, "S", "Give up after this long with no acknowledgement")
      .between(0.1, 1e6);
  add_credential_flags(command, arguments.publisher.credentials);
  command.run([&arguments] {
    const replay::Recording recording = arguments.input.open();
    BlockingSender sender(arguments.publisher, std::chrono::duration<double>(arguments.timeout_seconds));
    std::uint64_t events = 0;
    for (std::size_t place = 0; place < recording.size(); ++place) {
      const std::unique_ptr<replay::Match> match = recording.open(place);
      for (std::size_t source = 0; source < match->sources().size(); ++source) {
        replay::encode_source(*match, source, [&](SealedBatch batch) {
          events += batch.header.events();
          sender.send(std::move(batch.bytes));
        });
      }
    }
    sender.finish();
    print(fmt::format("published {} events; all are durable\n", events));
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
