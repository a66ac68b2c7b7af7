#include <hindsight/subscriber.hpp>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/commands/follow.hpp"
#include "services/cli/flags/credential_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {
namespace {

struct SubscribeArguments {
  SubscriberOptions subscriber;
  std::uint64_t from = 0;
  bool only_new = false;
  bool no_follow = false;
  bool positions = false;
  double patience_seconds = 10;
};

// Gathers lines, so that a burst of small messages costs one write.
class MessagePrinter {
 public:
  explicit MessagePrinter(bool positions) : positions_(positions) {}

  void add(const Message& message) {
    if (message.kind == Message::Kind::pruned) {
      if (pruned_batches_++ == 0) first_pruned_ = message.position;
      last_pruned_ = message.position;
    } else if (message.kind == Message::Kind::let_go) {
      print_warning(message.reason.empty()
                        ? let_go_warning(message.match, message.source, message.last_seq)
                        : fmt::format("{} is not checked after #{}: {}", in_quotes(message.source),
                                      message.last_seq, message.reason));
    } else if (message.kind == Message::Kind::finding) {
      lines_.append(message.finding.json) += '\n';
      end_line(message);
    }
    for (const Event& event : message.events) {
      append_trace_line(lines_, message.match, message.source, event);
      end_line(message);
    }
  }

  bool is_full() const { return lines_.size() >= std::size_t{256} << 10U; }

  void flush() {
    if (const std::uint64_t batches = std::exchange(pruned_batches_, 0); batches != 0) {
      print_warning(fmt::format("{} of the batches at positions {} to {} {} pruned", batches, first_pruned_,
                                last_pruned_, batches == 1 ? "was" : "were"));
    }
    print(lines_);
    lines_.clear();
  }

 private:
  void end_line(const Message& message) {
    if (positions_) lines_.insert(lines_.size() - 2, fmt::format(",\"position\":{}", message.position));
  }

  bool positions_;
  std::string lines_;
  std::uint64_t pruned_batches_ = 0;
  std::uint64_t first_pruned_ = 0;
  std::uint64_t last_pruned_ = 0;
};

Exit run_subscription(const SubscribeArguments& arguments) {
  using std::chrono::milliseconds;
  SubscriberOptions options = arguments.subscriber;
  options.from = arguments.only_new ? std::nullopt : std::optional(arguments.from);
  options.follow = !arguments.no_follow;
  options.events = !options.findings;
  options.patience = milliseconds(static_cast<std::int64_t>(arguments.patience_seconds * 1000));
  options.on_problem = print_warning;
  Subscriber subscriber(options);
  catch_stop_signals();
  MessagePrinter printer(arguments.positions);
  bool acknowledged = true;
  while (!subscriber.finished() && !stop_requested()) {
    for (const Message* message = subscriber.next(milliseconds(100)); message != nullptr;
         message = printer.is_full() ? nullptr : subscriber.next(milliseconds(0))) {
      printer.add(*message);
      acknowledged = options.name.empty();
    }
    printer.flush();
    // Only what has been written is acknowledged, so a crash can repeat lines but never lose one.
    acknowledged = acknowledged || subscriber.acknowledge(milliseconds(100));
  }
  if (!acknowledged && !subscriber.acknowledge(options.patience)) {
    throw Error("{} did not confirm where {} stopped, so the next run may repeat some lines",
                options.endpoint, in_quotes(options.name));
  }
  return Exit::ok;
}

}  // namespace

void add_subscribe(Command& program) {
  Command command =
      program.subcommand("subscribe", "Print a recorder's events as a trace, from history into live",
                         "hindsight subscribe tcp://127.0.0.1:7447 --name archive --match m1");
  auto& arguments = command.arguments<SubscribeArguments>();
  SubscriberOptions& options = arguments.subscriber;
  options.endpoint.clear();
  command.option("ENDPOINT", &options.endpoint, "", "Where the recorder listens").required();
  const Option from =
      command.option("--from", &arguments.from, "POSITION", "Start here, not at the beginning");
  command.flag("--new", &arguments.only_new, "Start at the end of history").excludes(from);
  command.option("--name", &options.name, "NAME",
                 "Resume where this name left off, if it has been used before");
  command.flag("--no-follow", &arguments.no_follow, "Stop at the end of history");
  command.option("--match", &options.matches, "NAME", "Only this match. May be repeated");
  command.option("--source", &options.sources, "NAME", "Only this source. May be repeated");
  command.flag("--findings", &options.findings, "Print findings, as a line of JSON each, in place of events");
  command.flag("--positions", &arguments.positions, "Add each line's position in the log");
  command
      .option("--timeout", &arguments.patience_seconds, "S",
              "How long the recorder may be away at the start or, with --no-follow, later")
      .between(0.1, 1e9);
  add_credential_flags(command, options.credentials);
  command.run([&arguments] { return run_subscription(arguments); });
}

}  // namespace hindsight::cli
