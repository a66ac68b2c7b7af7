#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/cluster/partitions.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/upkeep/holds.hpp"
#include "storage/upkeep/prune_request.hpp"

namespace hindsight::cli {
namespace {

struct HoldArguments {
  std::string log;
  std::string match;
  std::string reason;
  std::string format;
};

// A worker answers even an empty request only once its ledger has all holds.
void await_ledger(const std::filesystem::path& log) {
  if (!std::filesystem::exists(log / cluster::kStreamFile)) return;
  if (!storage::takes_requests(log))
    return print_warning("a rebuild will know of this only once the worker has been started on this log");
  const std::string failure = storage::await_outcome(log, storage::submit_request(log, {})).failure;
  if (!failure.empty())
    throw Error("a rebuild would not yet know of this, and the worker will go on trying: {}", failure);
}

void place_hold(const HoldArguments& arguments) {
  if (!is_utf8(arguments.reason) || arguments.reason.size() > limits::kMaxNameBytes)
    throw Error("--reason takes UTF-8 text of at most {} bytes", limits::kMaxNameBytes);
  storage::LogReader log(arguments.log);
  if (!log.view().has_match(arguments.match))
    throw Error("there is no match {} in {}", in_quotes(arguments.match), arguments.log);
  {
    storage::LockedHolds locked(arguments.log);
    storage::Holds holds = locked.holds();
    storage::Hold& hold = holds.try_emplace(arguments.match, storage::Hold{wall_clock_now()}).first->second;
    if (!arguments.reason.empty()) hold.reason = arguments.reason;
    locked.replace(std::move(holds));
  }
  log.refresh();
  std::uint64_t events = 0;
  for (const storage::StoredSource& source : log.view().sources(arguments.match)) {
    for (const storage::SeqRange seqs : log.view().readable_ranges(source.id)) events += seqs.events();
  }
  print(fmt::format("holding match {}: {} events\n", printable(arguments.match), events));
  if (events == 0) print_warning("all of it had been pruned already");
}

void release_hold(const HoldArguments& arguments) {
  storage::read_log_id(arguments.log);
  storage::LockedHolds locked(arguments.log);
  storage::Holds holds = locked.holds();
  if (holds.erase(arguments.match) == 0)
    throw Error("match {} is not held in {}", in_quotes(arguments.match), arguments.log);
  locked.replace(std::move(holds));
  print(fmt::format("released match {}\n", printable(arguments.match)));
}

void list_holds(const HoldArguments& arguments) {
  storage::read_log_id(arguments.log);
  const storage::Holds holds = storage::read_holds(arguments.log);
  std::string lines;
  TextTable table("lll");
  table.add({"match", "since", "reason"});
  for (const auto& [match, hold] : holds) {
    const std::string since = format_timestamp(hold.placed_at);
    table.add({printable(match), since, printable(hold.reason)});
    JsonWriter(lines)
        .begin_object()
        .field("match", match)
        .field("since", since)
        .field("reason", hold.reason)
        .end_object();
    lines += '\n';
  }
  if (arguments.format == "json") return print(lines);
  print(holds.empty() ? "no match is held\n" : table.text(""));
}

}  // namespace

void add_hold(Command& program) {
  Command hold = program.subcommand("hold", "Keep a match from every kind of pruning",
                                    "hindsight hold place matches --match final --reason 'appeal 4471'");
  auto& arguments = hold.arguments<HoldArguments>();
  const auto add = [&](const char* name, const char* summary, const char* example) {
    Command command = hold.subcommand(name, summary, example);
    command.option("DIR", &arguments.log, "", "The log. A recorder or worker may be writing it").required();
    return command;
  };
  const auto changes_a_hold = [&arguments](Command& command, void (*change)(const HoldArguments&)) {
    command.option("--match", &arguments.match, "NAME", "The match").required();
    command.run([&arguments, change] {
      change(arguments);
      await_ledger(arguments.log);
      return Exit::ok;
    });
  };
  Command place =
      add("place", "Hold a match", "hindsight hold place matches --match final --reason 'appeal 4471'");
  changes_a_hold(place, place_hold);
  place.option("--reason", &arguments.reason, "TEXT", "Why, for whoever lists the holds");
  Command release =
      add("release", "Let a match be pruned again", "hindsight hold release matches --match final");
  changes_a_hold(release, release_hold);
  Command list = add("list", "List the matches that are held", "hindsight hold list matches");
  add_text_or_json_flag(list, arguments.format);
  list.run([&arguments] {
    list_holds(arguments);
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
