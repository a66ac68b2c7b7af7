#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/os/temporary_directory.hpp"
#include "replay/live/live_verifier.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::test {

// Each finding as "rule match source id".
using Told = std::set<std::string>;

// A real log with a live verifier on it, on one thread and with a clock that only the test moves.
class CheckedLog {
 public:
  explicit CheckedLog(std::size_t tail_bytes = storage::kDefaultTailBytes, replay::VerifyOptions rules = {});

  void append(std::span<const SealedBatch> batches);
  void prune(const std::string& match);
  // Moves the clock on, and has the verifier check all that there is.
  void check(std::chrono::milliseconds later = {});
  // Lets each match end whose sources have all stopped.
  void settle() {
    check();
    check(std::chrono::seconds(1));
  }
  // A restart goes on from the last save.
  void save() { saved_ = verifier_->progress(); }
  void restart();
  bool is_all_checked() const { return verifier_->checked_end() == verifier_->next(); }

  // What `verify` finds in the log now.
  Told offline();
  const std::string& path() const { return path_; }

  Told told;
  std::size_t tellings = 0;                     // Of findings, repeats included.
  std::map<std::string, std::size_t> verdicts;  // How many were told, by their word.
  std::vector<std::string> problems;
  std::vector<std::string> pruned_unchecked;  // The problems that a pruning caused.
  std::vector<std::string> let_go;
  // The most that the verifier has held when it had ended a match or finished a turn, of what a budget
  // counts.
  double peak_mebibytes = 0;

 private:
  void commit();
  void note_memory();

  TemporaryDirectory directory_;
  std::string path_ = directory_ / "log";
  replay::VerifyOptions rules_;
  storage::Tail tail_;
  storage::LogWriter writer_;
  storage::BatchPreparer preparer_;
  std::optional<storage::History> history_;
  std::optional<replay::LiveVerifier> verifier_;
  replay::LiveProgress saved_;
  WallTime now_ = wall_clock_now();
  std::int64_t bytes_before_;
};

}  // namespace hindsight::test
