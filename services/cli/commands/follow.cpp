#include "services/cli/commands/follow.hpp"

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <set>
#include <thread>
#include <tuple>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/live/live_verifier.hpp"
#include "replay/narrate/narrate.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/feed/announcer.hpp"
#include "services/relay/message_lines.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::cli {
namespace {

// Prints each finding once, with its story. As a match ends, it prints what was not checked, also once.
class FindingPrinter {
 public:
  FindingPrinter(std::string log, bool as_json, Output& output)
      : log_(std::move(log)), as_json_(as_json), output_(&output) {}

  replay::LiveListener listener() {
    const auto on_finding = [this](replay::Finding finding) {
      if (!told_.insert(finding.id()).second || (known && known->count(finding))) return;
      ++(finding.severity == replay::Severity::error ? errors : warnings);
      waiting_.push_back(std::move(finding));
    };
    const auto on_let_go = [this](std::string_view match, std::string_view source, Seq last) {
      const std::string warning = relay::let_go_warning(match, source, last);
      if (told_.insert(warning).second) print_warning(warning);
    };
    const auto on_end = [this](const std::string& match, std::vector<replay::SourceSummary> sources) {
      replay::MatchSummary summary{match, std::move(sources)};
      if (summary.verdict() == replay::Verdict::incomplete) {
        incomplete.insert(match);
      } else {
        incomplete.erase(match);
      }
      if (keep_only_news(summary)) ended_.matches.push_back(std::move(summary));
    };
    const auto on_problem = [this](const replay::LiveProblem& problem) {
      print_warning(problem.text);
      incomplete.insert(problem.match);
    };
    return {on_finding, on_let_go, on_problem, on_end};
  }

  void flush() {
    print_findings();
    if (!ended_.matches.empty()) fmt::print(stderr, "{}", replay::unchecked_text(std::exchange(ended_, {})));
  }

  std::optional<replay::KnownBugs> known;
  std::uint64_t errors = 0;
  std::uint64_t warnings = 0;
  std::set<std::string> incomplete;  // Matches, as they last ended.

 private:
  // A match whose name is used again ends once for each play, each time with the sources of all. This takes
  // out the notes that were told before, and returns false if no source or note is new. The sources stay,
  // since they show whether a side is absent.
  bool keep_only_news(replay::MatchSummary& match) {
    const std::size_t before = noted_.size();
    for (replay::SourceSummary& source : match.sources) {
      const auto was_told = [&](const auto&... note) {
        return !noted_.insert(boost::hash_value(std::tie(match.name, source.name, source.events, note...)))
                    .second;
      };
      if (was_told(source.shortfall)) source.shortfall.clear();
      std::erase_if(source.skipped, [&](const replay::Skipped& skipped) {
        return was_told(skipped.reason, skipped.count, skipped.rules);
      });
    }
    return noted_.size() != before;
  }

  void print_findings() {
    if (waiting_.empty()) return;
    std::sort(waiting_.begin(), waiting_.end(), replay::comes_before);
    narrate_waiting();
    std::string text;
    for (const replay::Finding& finding : waiting_)
      text +=
          (as_json_ ? feed::finding_json(finding) : finding_text(finding, output_->wants_colour())) + "\n";
    output_->write(text);
    waiting_.clear();
  }

  void narrate_waiting() {
    replay::InputOptions options;
    for (const replay::Finding& finding : waiting_) {
      std::vector<std::string>& matches = options.selection.matches;
      if (matches.empty() || matches.back() != finding.match) matches.push_back(finding.match);
    }
    try {
      const replay::Recording recording({&log_, 1}, options);
      for (std::size_t place = 0; place < recording.size(); ++place) {
        const auto match = recording.open(place);
        const auto [first, last] =
            std::ranges::equal_range(waiting_, match->name(), {}, &replay::Finding::match);
        replay::narrate(*match, {first, last});
      }
    } catch (const Error& error) {
      // The match may have been pruned just now. Its findings stand without their stories.
      print_warning(error.what());
    }
  }

  std::string log_;
  bool as_json_;
  Output* output_;
  std::set<std::string> told_;
  boost::unordered_flat_set<std::size_t> noted_;  // Hashes, since every source of a long run has a few.
  std::vector<replay::Finding> waiting_;
  replay::VerifyReport ended_;  // The matches whose skipped checks have yet to be told.
};

}  // namespace

Exit follow_log(const InputFlags& input, const replay::LiveOptions& options, bool as_json,
                replay::FailOn fail_on, std::optional<replay::KnownBugs> known, Output& output) {
  const std::string& log = input.inputs.front();
  if (std::ranges::any_of(input.inputs, replay::is_address)) {
    throw Error(
        "--follow takes one log directory; a recorder checks its own log, and hindsight subscribe ADDRESS "
        "--findings gives what it finds");
  }
  if (input.inputs.size() != 1 || !storage::is_log(log)) throw Error("--follow takes one log directory");
  if (!input.labels.empty() || input.since || input.until) throw Error("--follow selects only by --match");
  catch_stop_signals();
  storage::Tail tail;
  {
    // The note of the durable size is only a hint after a crash, or in a copy.
    const storage::LogReader reader(log);
    reader.sync();
    tail.mark_durable(reader.view().size());
  }
  storage::History history(log, tail);
  FindingPrinter printer(log, as_json, output);
  printer.known = std::move(known);
  replay::LiveVerifier verifier(history, options, printer.listener(), wall_clock_now(), {}, input.matches);
  const auto work = [&] {
    const bool more = verifier.work(wall_clock_now());
    printer.flush();
    return more;
  };
  std::chrono::steady_clock::time_point refresh_at;
  const auto look_for_more = [&] {
    if (const auto now = std::chrono::steady_clock::now(); now >= refresh_at) {
      refresh_at = now + std::chrono::seconds(1);
      history.refresh();
    }
    tail.mark_durable(std::max(tail.size(), storage::read_durable_size(log)));
  };
  while (!stop_requested()) {
    look_for_more();
    if (!work()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }

  // What was recorded just before the signal counts, but a long backlog must not keep the program from
  // stopping.
  look_for_more();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  bool is_behind = work();
  while (is_behind && std::chrono::steady_clock::now() < deadline) is_behind = work();
  verifier.finish();
  printer.flush();
  if (printer.known) print_note(replay::known_text(*printer.known));
  print_note(fmt::format("checked up to position {}{}; errors: {}, warnings: {}, incomplete matches: {}",
                         verifier.next(), is_behind ? ", and not the rest of the log" : "", printer.errors,
                         printer.warnings, printer.incomplete.size()));
  const bool failed = printer.errors != 0 || (fail_on.warning && printer.warnings != 0) ||
                      (fail_on.incomplete && (is_behind || !printer.incomplete.empty()));
  return failed ? Exit::findings : Exit::ok;
}

}  // namespace hindsight::cli
