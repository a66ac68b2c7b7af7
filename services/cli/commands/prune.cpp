#include "base/error/error.hpp"
#include "base/terminal/first_few.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/input/log_input.hpp"
#include "replay/match/match.hpp"
#include "replay/state/snapshot_store.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/label_flags.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/cluster/partitions.hpp"
#include "services/recorder/prune_selection.hpp"
#include "services/recorder/stopped_log_pruning.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/upkeep/holds.hpp"

namespace hindsight::cli {
namespace {

struct PruneArguments {
  std::string log;
  std::vector<std::string> matches;
  std::vector<std::string> sources;
  std::vector<std::string> labels;
  std::optional<std::string> older_than;
  bool dry_run = false;
};

// All that is taken from the log before it is pruned. A reader that stayed open would keep its files.
struct PrunePlan {
  storage::PruneRequest request;
  storage::PruneOutcome expected;
  std::vector<std::string> unstopped;  // Sources, in words.
  std::vector<std::filesystem::path> snapshots;
  std::size_t unlabelled = 0;  // Sources that --label cannot check, since their labels were pruned.
  bool unlabelled_have_events = false;
};

PrunePlan plan_pruning(const std::string& directory, const recorder::PruneSelection& selection) {
  const storage::LogReader log(directory);
  for (const std::string& match : selection.matches) {
    if (!log.view().has_match(match)) throw Error("there is no match {} in {}", in_quotes(match), directory);
  }
  const storage::Holds holds = storage::read_holds(directory);
  PrunePlan plan;
  for (const recorder::SelectedSource& source : recorder::select_sources(log.view(), selection)) {
    plan.request[source.match].push_back(source.name);
    if (holds.contains(source.match)) {
      plan.expected.spared.insert(source.match);
      continue;
    }
    plan.expected.events[source.match][source.name] = source.events;
    if (source.events == 0) continue;
    if (!source.has_stopped)
      plan.unstopped.push_back(
          fmt::format("{} in match {}", in_quotes(source.name), in_quotes(source.match)));
    if (const auto file = replay::snapshot_file_for(replay::identity_of(log.view(), log.id(), source.id)))
      plan.snapshots.push_back(*file);
  }
  const std::vector<recorder::SelectedSource> unlabelled =
      recorder::sources_with_pruned_labels(log.view(), selection);
  plan.unlabelled = unlabelled.size();
  plan.unlabelled_have_events =
      std::ranges::any_of(unlabelled, [](const auto& source) { return source.events != 0; });
  return plan;
}

void warn_of_unmatched_names(const PruneArguments& arguments, const PrunePlan& plan) {
  for (const std::string& name : arguments.sources) {
    const auto answers = [&name](const std::string& source) { return replay::answers_to(source, name); };
    const auto has_it = [&answers](const auto& match) { return std::ranges::any_of(match.second, answers); };
    if (std::ranges::none_of(plan.request, has_it))
      print_warning(fmt::format("--source {} selects nothing", in_quotes(name)));
  }
}

// Returns true if a stream may still have events that --label was meant to take.
bool warn_of_pruned_labels(const std::filesystem::path& log, const PrunePlan& plan) {
  if (plan.unlabelled == 0) return false;
  const bool has_stream = std::filesystem::exists(log / cluster::kStreamFile);
  if (!has_stream && !plan.unlabelled_have_events && !plan.request.empty()) return false;
  const char* advice = "";
  if (plan.unlabelled_have_events) advice = "; some have sent more since, so name the player's with --source";
  if (has_stream) advice = "; the stream may still have their events, so name the player's with --source";
  print_warning(fmt::format("the labels of pruned sources cannot be checked, and there {} {}{}",
                            plan.unlabelled == 1 ? "is" : "are", plan.unlabelled, advice));
  return has_stream;
}

void print_outcome(const storage::PruneOutcome& outcome, bool by_match, bool is_dry_run) {
  const char* verb = is_dry_run ? "would prune" : "pruned";
  std::uint64_t total = 0;
  for (const auto& [match, by_source] : outcome.events) {
    const std::uint64_t before = total;
    for (const auto& [source, events] : by_source) {
      total += events;
      if (!by_match)
        print(fmt::format("{} source {} of match {}: {} events\n", verb, printable(source), printable(match),
                          events));
    }
    if (by_match) print(fmt::format("{} match {}: {} events\n", verb, printable(match), total - before));
  }
  for (const std::string& match : outcome.spared)
    print(fmt::format("{} match {}: it is held\n", is_dry_run ? "would spare" : "spared", printable(match)));
  if (outcome.erased_batches != 0)
    print(fmt::format("erased {} from the stream\n", counted(outcome.erased_batches, "batch", "batches")));
  print(fmt::format("{} {} events in all\n", verb, total));
}

storage::PruneOutcome carry_out(const std::filesystem::path& log, const storage::PruneRequest& request) {
  if (storage::takes_requests(log)) {
    storage::PruneOutcome outcome = storage::await_outcome(log, storage::submit_request(log, request));
    if (outcome.failure.empty()) return outcome;
    throw Error("the pruning is not finished, and the service will go on trying: {}", outcome.failure);
  }
  const bool leaves_a_stream = !request.empty() && std::filesystem::exists(log / cluster::kStreamFile);
  storage::PruneOutcome outcome = recorder::prune_stopped_log(log, request);
  if (!leaves_a_stream) return outcome;
  storage::submit_request(log, request);
  print_warning("the stream has these events until the worker is started on this log, and erases them");
  return outcome;
}

Exit run_prune(const PruneArguments& arguments) {
  recorder::PruneSelection selection{arguments.matches, arguments.sources,
                                     parse_label_flags(arguments.labels)};
  const bool names_something = !selection.matches.empty() || !selection.takes_whole_matches();
  if (arguments.older_than) selection.idle_since = parse_time_flag("--older-than", *arguments.older_than);
  if (!names_something && !selection.idle_since)
    throw Error("say what to prune, with --older-than, --match, --source or --label");
  const PrunePlan plan = plan_pruning(arguments.log, selection);
  const bool may_miss_some = warn_of_pruned_labels(arguments.log, plan);
  if (!plan.request.empty()) {
    warn_of_unmatched_names(arguments, plan);
  } else if (!selection.takes_whole_matches() && !may_miss_some) {
    print_warning(fmt::format("{} has no such source", arguments.log));
  }
  if (!arguments.dry_run) {
    std::error_code no_cache;
    for (const std::filesystem::path& file : plan.snapshots) std::filesystem::remove(file, no_cache);
  }
  const storage::PruneOutcome outcome =
      arguments.dry_run ? plan.expected : carry_out(arguments.log, plan.request);
  print_outcome(outcome, selection.takes_whole_matches(), arguments.dry_run);
  if (!outcome.failure.empty()) throw Error(outcome.failure);
  if (!selection.idle_since && !plan.unstopped.empty())
    print_warning("these had not stopped, and anything more that they send is stored: " +
                  first_few(plan.unstopped));
  if (outcome.erased_batches != 0)
    print_note("if the stream is replicated, its Raft log keeps recent batches until NATS compacts it");
  if (outcome.unerasable_batches != 0) {
    print_warning(
        fmt::format("the stream does not allow erasure, so it keeps {} of these batches until they age out; "
                    "no worker will "
                    "store them again",
                    outcome.unerasable_batches));
  }
  const bool leaves_some = may_miss_some || !outcome.spared.empty() || outcome.unerasable_batches != 0;
  return names_something && leaves_some ? Exit::lost : Exit::ok;
}

}  // namespace

void add_prune(Command& program) {
  Command command = program.subcommand(
      "prune", "Remove matches or sources from a log, with their findings. Old checkpoints still hold",
      "hindsight prune matches --source alice --dry-run");
  auto& arguments = command.arguments<PruneArguments>();
  command.option("DIR", &arguments.log, "", "The log. A recorder or worker may be writing it").required();
  command.option("--older-than", &arguments.older_than, "TIME",
                 "Only matches with no batch since: an age such as 30d, or RFC 3339");
  command.option("--match", &arguments.matches, "NAME", "Only this match. May be repeated");
  command.option("--source", &arguments.sources, "NAME",
                 "Only this source, where alice also means alice~3f9c. May be repeated");
  command.option("--label", &arguments.labels, "NAME=VALUE",
                 "Only sources that have this label. If it is repeated, all must hold");
  command.flag("--dry-run", &arguments.dry_run, "Only say what would go");
  command.run([&arguments] { return run_prune(arguments); });
}

}  // namespace hindsight::cli
