#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <thread>

#include "replay/live/verdict_teller.hpp"
#include "replay/verify/match_verifier.hpp"
#include "storage/tail/history.hpp"

namespace hindsight::replay {

struct LiveOptions {
  VerifyOptions rules{};
  // How long to wait for a source that has not stopped, or for a batch that is late.
  std::chrono::milliseconds silence{60'000};
  // How many matches are checked at once while there is much to check.
  std::size_t threads = std::thread::hardware_concurrency();
};

// A match, or some of its sources, cannot be checked any further.
struct LiveProblem {
  std::string match;
  std::string text;                                    // A sentence that names the match.
  std::vector<std::pair<std::string, Seq>> sources{};  // Each with the last event that was checked.
};

// A match that is read again repeats what it has told, so the listener must drop repeats. The calls come one
// at a time, but not all from one thread.
struct LiveListener {
  std::function<void(Finding)> on_finding;
  std::function<void(std::string_view match, std::string_view source, Seq last_checked)> on_let_go;
  std::function<void(const LiveProblem&)> on_problem;
  // The match is over, for now. It has no sources if it could not be checked. This one may be left empty.
  std::function<void(const std::string& match, std::vector<SourceSummary> sources)> on_end{};
  // Unlike the others, this hears of no verdict twice, and may be called from several threads at once. It may
  // be left empty, and then verdicts cost nothing.
  std::function<void(const LiveVerdict&)> on_verdict{};
};

// Which of a match's verdicts were told before it was read from the log.
struct ToldVerdicts {
  storage::Position before{};  // All in the batches before this position,
  ToldThrough through{};       // and these.
};

// Checks one match while it is recorded. It puts each source's batches in order of seq, and leaves those that
// come early in the log until their turn.
class LiveMatch {
 public:
  // Reads what the log holds of the match up to and with `through`. With none, the match is new to the log.
  LiveMatch(std::string name, storage::History& history, std::optional<storage::Position> through,
            WallTime now, const LiveOptions& options, const LiveListener& listener, ToldVerdicts told = {});
  LiveMatch(LiveMatch&&) = delete;

  // Notes a batch for the next check(). If the row holds the batch, that must stay valid until then.
  void take(const storage::EnvelopeRow& row, WallTime now);
  // Notes that the batches at those positions, which are sorted, have been pruned. They may be any match's.
  void take_pruning(std::span<const storage::PositionRange> pruned);
  // Some of what was taken is not in memory.
  bool needs_log() const;
  // Checks all that was taken: from memory where it can, and the rest from `log`, which may be left out
  // unless needs_log(). It must come before any of the calls below. It is the only call that does not use the
  // shared History, so different matches may run it at once.
  void check(const std::optional<storage::LogView>& log);
  // Gives up on what has been awaited too long. Returns true if the match is over, and then finish() is due.
  bool expire(WallTime now);
  // Judges the match as it stands, with no more waiting for what is late.
  void finish();

  // What it holds no longer fits the log, or its sides are out of step, so the match must be read again.
  bool is_stale() const;
  // The oldest batch that it has met. Empty if all that the log had of it was pruned.
  std::optional<storage::Position> first_batch() const { return first_batch_; }
  // Those of Match::pruned_sources() that had no events left, when it was last read from the log.
  const std::vector<std::string>& pruned_sources() const { return pruned_sources_; }
  // The oldest batch that has come since the last finish(). Empty if none has.
  std::optional<storage::Position> first_unjudged() const { return first_unjudged_; }
  // The sources that have not been judged or let go of, each with the last event that was checked.
  std::vector<std::pair<std::string, Seq>> unjudged_sources() const;
  // Give these to the LiveMatch that reads this one again, so that it tells no verdict twice.
  const ToldVerdicts& told_verdicts() const { return told_; }
  // After finish(): it can take the batches of a later play, and that would spare reading the log again.
  bool is_worth_keeping() const { return (was_read_ && replay_) || !why_set_aside_.empty(); }

  // The first position whose batch may still give a finding, even if no more batches arrive. Empty if there
  // is none.
  std::optional<storage::Position> first_undecided() const;
  WallTime last_heard() const { return heard_; }
  // How many events it has checked, and about how many bytes it holds.
  std::uint64_t events() const { return events_; }
  std::uint64_t memory() const;

 private:
  class TakenEvents;
  class StoredEvents;

  struct LiveSource {
    MatchVerifier::Place place = 0;
    std::vector<storage::Payload> taken{};  // Batches in memory whose turn has come, in order.
    bool has_stored = false;                // The log may hold a batch whose turn has come.
    Seq checked = 0;                        // It includes those taken.
    Seq newest = 0;                         // Above `checked` while a batch is late.
    WallTime heard{};
    WallTime advanced{};
    bool ended = false;  // It was let go of, or the match has been judged since its last batch.
    bool told_of_limit = false;
  };
  using NamedSource = std::pair<const std::string, LiveSource>;

  struct Replay {
    Replay(const std::string& match, VerifyOptions rules, const LiveListener& listener)
        : verifier(match, std::move(rules), listener.on_finding, &names) {}

    Names names;
    MatchVerifier verifier;
    std::map<std::string, LiveSource, std::less<>> sources;
  };

  void start_replay();
  // Adds it if it is new.
  NamedSource& source_named(std::string_view name, WallTime now);
  // Starts afresh, with all that the log holds through position_. The last reading is as `verify` makes it.
  void read_from_start(bool is_last);
  void read_taken();
  // Feeds what the log holds of those sources, each up to its first late batch or, with `skip_holes`, past
  // it.
  void read_stored(const storage::LogView& log, std::span<NamedSource* const> sources, bool skip_holes);
  void read_past_holes(std::span<NamedSource* const> sources);
  void tell_of_limit(NamedSource& source);
  void drop_if_set_aside();
  void tell_of_setting_aside(std::vector<std::pair<std::string, Seq>> sources);
  bool is_over(const LiveSource& source) const;
  // It is only waiting a moment, in case another source joins, before it tells what only its end can show.
  bool is_ending() const;

  std::string name_;
  storage::History* history_;
  const LiveOptions* options_;
  const LiveListener* listener_;
  storage::Position position_;
  storage::Position compared_end_{};  // The sides' batches before this have been compared.
  std::optional<storage::Position> first_batch_;
  std::vector<storage::Position> first_batches_;  // Of each source that is being checked.
  std::vector<std::string> pruned_sources_;
  std::optional<storage::Position> first_unjudged_;
  ToldVerdicts told_;
  std::unique_ptr<Replay> replay_;  // Null once it can check no more.
  std::uint64_t events_ = 0;
  // If its sides are out of step, it is read again at so many events, or at a batch that comes after that
  // time.
  std::uint64_t read_again_at_ = 0;
  WallTime read_again_after_{};
  WallTime heard_;
  bool was_read_;  // It began with what the log held.
  std::string why_set_aside_;
  bool stale_ = false;
};

}  // namespace hindsight::replay
