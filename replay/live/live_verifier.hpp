#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "replay/live/live_match.hpp"
#include "replay/live/resting_matches.hpp"

namespace hindsight::replay {

// All that a restart needs, since the matches can be read again from the log.
struct LiveProgress {
  storage::Position next{};
  std::vector<std::string> open_matches{};
  storage::Mark mark{};  // The progress is valid only while the log has this mark.
};

// Checks the matches of a log as it grows. Only those being played, and a few that have ended, are in memory;
// any other that comes back to life is read again. It belongs to one thread, and must not be used after it
// has thrown.
class LiveVerifier {
 public:
  // It checks only the `matches` given, or with none, all.
  LiveVerifier(storage::History& history, LiveOptions options, LiveListener listener, WallTime now,
               const LiveProgress& from = {}, std::vector<std::string> matches = {});
  LiveVerifier(LiveVerifier&&) = delete;

  // Does a bounded amount of work, and returns true if there is more to do at once. It has no clock of its
  // own: `now` decides which sources have been silent too long.
  bool work(WallTime now);
  // Judges every match that is still being played as it stands, as `verify` would. Call it once, last.
  void finish();

  storage::Position next() const { return next_; }
  // The events before this position have given every finding that they will, unless more events come.
  storage::Position checked_end() const;
  LiveProgress progress() const;

 private:
  struct Turn;

  // What is known of a match's batches that have not been judged.
  struct Unjudged {
    storage::Position first{};
    std::vector<std::pair<std::string, Seq>> sources{};
  };

  void read_match(const std::string& name, storage::Position through, WallTime now,
                  std::optional<Unjudged> owed, ToldVerdicts told);
  void read_stale_matches();
  void take(const storage::EnvelopeRow& row, WallTime now, Turn& turn);
  std::optional<WallTime> check_turn(storage::Position end, WallTime now);
  void expire(WallTime now);

  storage::History* history_;
  LiveOptions options_;
  std::mutex listener_mutex_;
  LiveListener listener_;
  std::vector<std::string> selected_;
  storage::Position next_;
  // A batch from here on that is pruned before it is checked is reported as unchecked. An earlier one is not,
  // since it may have been pruned before any verifier ran.
  storage::Position owed_from_;
  storage::Mark mark_;
  WallTime expired_at_{};
  std::map<std::string, std::unique_ptr<LiveMatch>, std::less<>> matches_;
  RestingMatches resting_;
};

}  // namespace hindsight::replay
