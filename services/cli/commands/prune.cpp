#include <set>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/io/output.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/upkeep/pruning.hpp"

namespace hindsight::cli {
namespace {

struct PruneArguments {
  std::string log;
  std::vector<std::string> matches;
  std::optional<std::string> older_than;
  bool dry_run = false;
};

std::set<std::string> matches_to_prune(const storage::LogView& log, const PruneArguments& arguments) {
  std::set<std::string> named(arguments.matches.begin(), arguments.matches.end());
  for (const std::string& match : named) {
    if (log.sources(match).empty())
      throw Error("there is no match {} in {}", in_quotes(match), arguments.log);
  }
  if (!arguments.older_than) return named;
  std::set<std::string> old;
  for (const auto& match :
       storage::matches_idle_since(log, parse_time_flag("--older-than", *arguments.older_than))) {
    if (named.empty() || named.contains(match.name)) old.insert(match.name);
  }
  return old;
}

Exit run_prune(const PruneArguments& arguments) {
  if (arguments.matches.empty() && !arguments.older_than)
    throw Error("say what to prune, with --older-than or --match");
  storage::read_log_id(arguments.log);  // A writer would make a missing log.
  std::optional<storage::LogReader> reader;
  std::optional<storage::LogWriter> writer;
  const storage::LogView log =
      arguments.dry_run ? reader.emplace(arguments.log).view() : writer.emplace(arguments.log).view();
  const char* verb = arguments.dry_run ? "would prune" : "pruned";
  std::uint64_t events = 0;
  for (const std::string& match : matches_to_prune(log, arguments)) {
    const storage::MatchExtent extent = storage::extent_of(log, match);
    if (writer) {
      storage::prune_extent(*writer, extent);
      writer->commit();
    }
    print(fmt::format("{} match {}: {} events\n", verb, printable(match), extent.events));
    events += extent.events;
  }
  if (writer) writer->reclaim_space();
  print(fmt::format("{} {} events in all\n", verb, events));
  return Exit::ok;
}

}  // namespace

void add_prune(Command& program) {
  Command command = program.subcommand(
      "prune", "Remove whole matches from a log, and record that. Old checkpoints still hold",
      "hindsight prune matches --older-than 30d --dry-run");
  auto& arguments = command.arguments<PruneArguments>();
  command
      .option("DIR", &arguments.log, "",
              "The log. A running recorder prunes its own, with --max-age or --max-size")
      .required();
  command.option("--older-than", &arguments.older_than, "TIME",
                 "Matches with no batch since: an age such as 30d, or RFC 3339");
  command.option("--match", &arguments.matches, "NAME", "This match. May be repeated");
  command.flag("--dry-run", &arguments.dry_run, "Only say what would go");
  command.run([&arguments] { return run_prune(arguments); });
}

}  // namespace hindsight::cli
