#include "base/error/error.hpp"
#include "replay/input/import.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/sender/blocking_sender.hpp"
#include "services/sender/follow_trace.hpp"

namespace hindsight::cli {
namespace {

struct PublishArguments {
  InputFlags input;
  PublisherOptions publisher{.endpoints = {}};
  double timeout_seconds = 5;
  bool follow = false;

  std::chrono::duration<double> patience() const { return std::chrono::duration<double>(timeout_seconds); }
};

void print_published(std::uint64_t events) {
  print(fmt::format("published {} events; all are durable\n", events));
}

Exit publish_whole(const PublishArguments& arguments) {
  const replay::Recording recording = arguments.input.open();
  BlockingSender sender(arguments.publisher, arguments.patience());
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
  print_published(events);
  return Exit::ok;
}

Exit publish_following(const PublishArguments& arguments) {
  const InputFlags& input = arguments.input;
  if (input.inputs.size() != 1 || replay::is_address(input.inputs.front()))
    throw Error("--follow takes one trace, or - for standard input");
  if (!input.labels.empty() || input.since || input.until || !input.side.empty())
    throw Error("--follow reads a trace line by line, and cannot take --label, --since, --until or --side");
  catch_stop_signals();
  const FollowCounts counts =
      follow_trace({.input = input.inputs.front(),
                    .matches = {input.matches, input.options().as_match, input.added_labels.labels()},
                    .publisher = arguments.publisher,
                    .patience = arguments.patience(),
                    .warn = print_warning},
                   stop_requested);
  print_published(counts.events);
  if (counts.bad_lines == 0) return Exit::ok;
  print_warning(
      fmt::format("{} bad {} skipped", counts.bad_lines, counts.bad_lines == 1 ? "line was" : "lines were"));
  return Exit::lost;
}

}  // namespace

void add_publish(Command& program) {
  Command command = program.subcommand("publish", "Send events to a recorder, and wait until all are durable",
                                       "hindsight publish bug.jsonl --to tcp://127.0.0.1:7447");
  auto& arguments = command.arguments<PublishArguments>();
  arguments.input.add_with_renaming_to(command, AddressKeys::Spelling::both_are_taken);
  command
      .option("--to", &arguments.publisher.endpoints, "ENDPOINT",
              "The recorder. Repeat it to fail over among gateways")
      .required();
  command
      .option("--timeout", &arguments.timeout_seconds, "S", "Give up after this long with no acknowledgement")
      .between(0.1, 1e6);
  command.flag("--follow", &arguments.follow,
               "Store a trace's lines as they are written, until the pipe closes, SIGINT or SIGTERM");
  add_credential_flags(command, arguments.publisher);
  command.run(
      [&arguments] { return arguments.follow ? publish_following(arguments) : publish_whole(arguments); });
}

}  // namespace hindsight::cli
