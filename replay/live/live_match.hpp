#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "replay/verify/match_verifier.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "storage/tail/history.hpp"

namespace hindsight::replay {

struct LiveOptions {
  VerifyOptions rules{};
  // How long to wait for a source that has not stopped, or for a batch that is late.
  std::chrono::milliseconds silence{60'000};
};

// A match that is read again repeats what it has told, so the listener must drop repeats.
struct LiveListener {
  std::function<void(Finding)> on_finding;
  std::function<void(std::string_view match, std::string_view source, Seq last_checked)> on_let_go;
  // The match cannot be checked any further.
  std::function<void(const std::string& problem)> on_problem;
};

// Checks one match while it is recorded. It puts each source's batches in order of seq, and leaves those that
// come early in the log until their turn.
class LiveMatch {
 public:
  // Reads what the log holds of the match, up to and with `through`.
  LiveMatch(std::string name, storage::History& history, storage::Position through, WallTime now,
            const LiveOptions& options, const LiveListener& listener);
  LiveMatch(LiveMatch&&) = delete;

  void take(const storage::LogRecord& entry, WallTime now);
  // Gives up on what has been awaited too long. True if the match is over, and has told all.
  bool settle(WallTime now);

  // Something came that it had given up on, so the match must be read again.
  bool is_stale() const { return stale_; }
  // It is only waiting a moment, in case another source joins, before it tells what its end settles.
  bool is_ending() const { return !failed_ && verifier_.all_stopped(); }
  // Of the newest batch that it has taken.
  storage::Position position() const { return position_; }

 private:
  struct Strand {
    MatchVerifier::Place id = 0;
    Seq checked = 0;
    Seq newest = 0;  // Above `checked` while a batch is late.
    WallTime heard{};
    WallTime advanced{};
    bool stopped = false;
    bool let_go = false;
  };

  Strand* strand_of(const std::string& source, WallTime now);  // Null after a failure.
  template <class Events>
  bool check(Strand& strand, const BatchHeader& header, Events& events, bool skip_holes);
  void read_stored(const std::string& source, Strand& strand, bool skip_holes);
  void attempt(const std::function<void()>& work);
  void fail(const std::string& reason);

  std::string name_;
  storage::History* history_;
  const LiveOptions* options_;
  const LiveListener* listener_;
  storage::Position position_;
  Names names_;
  BatchReader reader_{names_};
  MatchVerifier verifier_;
  std::map<std::string, Strand> strands_;
  WallTime heard_;
  bool stale_ = false;
  bool failed_ = false;
};

}  // namespace hindsight::replay
