#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "replay/debug/match_index.hpp"
#include "replay/input/recording.hpp"
#include "replay/verify/verify_report.hpp"

namespace hindsight::viewer {

struct Checked {
  replay::MatchSummary summary;
  std::vector<replay::Finding> findings;  // Those that matter most, first. Not narrated.
  std::string problem;                    // Why it could not be checked.
};

// A match as it stood at one time. Any thread may use it.
class ListedMatch {
 public:
  ListedMatch(std::shared_ptr<const replay::Recording> recording, std::size_t place,
              replay::VerifyOptions rules, std::uint64_t edition);

  // Takes over what still holds of an earlier listing of the match. Call it before sharing this one.
  void succeed(const ListedMatch& earlier);

  const std::string& name() const { return name_; }
  // It changes when the match grows.
  std::uint64_t edition() const { return edition_; }
  const replay::VerifyOptions& rules() const { return rules_; }
  // A reader of the caller's own, which must not outlive this.
  std::unique_ptr<replay::Match> read() const { return recording_->open(place_); }

  // Checks it, the first time.
  std::shared_ptr<const Checked> check();
  bool is_checked() const;
  // The latest result without waiting, which may be an earlier edition's, or null.
  std::shared_ptr<const Checked> last_checked() const;

 private:
  std::shared_ptr<const replay::Recording> recording_;
  std::size_t place_;
  replay::VerifyOptions rules_;
  std::uint64_t edition_;
  std::string name_;
  std::vector<Seq> last_seqs_;

  std::mutex checking_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Checked> checked_;
  bool is_checked_ = false;
};

// A match that someone is looking at. Any thread may use it.
class OpenMatch {
 public:
  explicit OpenMatch(std::shared_ptr<ListedMatch> listed) : listed_(std::move(listed)) {}

  ListedMatch& listed() const { return *listed_; }

  // Calls `use` with the index, which is built the first time, and lets no other thread at it meanwhile.
  template <class Use>
  auto with_index(Use use) {
    const std::lock_guard lock(indexing_);
    if (!match_) match_ = listed_->read();
    if (!index_) index_.emplace(*match_);
    return use(*index_);
  }

  // Reads the match again, the first time.
  const std::vector<replay::Finding>& narrated_findings();

 private:
  std::shared_ptr<ListedMatch> listed_;
  std::mutex indexing_;
  std::unique_ptr<replay::Match> match_;
  std::optional<replay::MatchIndex> index_;
  std::mutex narrating_;
  std::optional<std::vector<replay::Finding>> narrated_;
};

}  // namespace hindsight::viewer
