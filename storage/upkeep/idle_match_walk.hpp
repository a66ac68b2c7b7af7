#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "storage/log/log_view.hpp"
#include "storage/upkeep/holds.hpp"

namespace hindsight::storage {

// Visits a log's matches in order of their last batch, a little at a time. It goes along the envelopes and
// back only for a hold that was released, so it costs what it passes, however much lies behind or ahead. A
// match that plays again is visited again. A copy goes on by itself. Each call takes the log as it then
// stands, all of it committed.
class IdleMatchWalk {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  using OnRun = std::function<void(SourceId, Run&)>;

  enum class Search : std::uint8_t {
    found,
    time_is_up,
    none_left,     // Until later, or a later `before`.
    needs_repack,  // What comes next is old enough, but still in the journal.
  };

  // Starts where save() was last called, if that was in this log's own history, and else at the beginning.
  explicit IdleMatchWalk(const LogView& log);
  // What was done with the matches visited so far must be durable.
  void save(const LogView& log);

  // From now on it passes over these matches, even one that it is in. It goes back for any that it has passed
  // over and that is no longer among them.
  void spare(const Holds& holds);
  // The matches that it has passed over since the last call.
  std::vector<std::string> take_newly_spared() { return std::exchange(newly_spared_, {}); }

  // Moves on to the next match that has had no batch since `before`, unless it is in one already.
  Search find(const LogView& log, WallTime before, Deadline deadline);
  // Hands over that match's runs that are not pruned. True, and it leaves the match, once all have been.
  bool read(const LogView& log, Deadline deadline, const OnRun& on_run);
  bool is_in_match() const { return !sources_.empty() && checked_ == sources_.size() && to_scan_.empty(); }

 private:
  // A row whose time is still to come, as when the clock was once wrong. It must not hold up those after it.
  struct PostdatedRow {
    Position position{};
    WallTime time{};
  };

  void enter_match(const LogView& log, const EnvelopeRow& row);
  void check_next_source(const LogView& log);
  void scan_for_late_batches(const LogView& log, Deadline deadline);
  void leave_if_it_goes_on(Position batch);
  void leave_match();
  void leave_if_held();
  std::string saved_form(Position position, Mark end) const;

  Position next_{};
  std::optional<Position> saved_ = Position{};  // Empty if the spared matches have changed since.
  Holds holds_;
  std::map<std::string, Position> spared_;  // Each with the position of its last batch.
  std::vector<std::string> newly_spared_;
  SharedBlock block_;
  std::optional<PostdatedRow> postdated_;  // The first position that was passed over, and the earliest time.
  // For the sources of a match that goes on, a position at which it has a batch.
  boost::unordered_flat_map<SourceId, Position> goes_on_until_;

  // Of the match that may end at next_, newest first. Empty between matches.
  std::vector<SourceId> sources_;
  std::string match_;
  std::size_t checked_ = 0;        // That many have nothing after next_ in their last run.
  std::vector<SourceId> to_scan_;  // Those of them whose earlier runs are yet to be looked at.
  Seq scan_from_ = 1;
  std::size_t read_ = 0;
  Seq read_from_ = 1;
  Position at_rest_end_{};  // When it was entered. What came later is left for the next visit.
};

}  // namespace hindsight::storage
