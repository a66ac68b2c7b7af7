#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "replay/input/recording.hpp"
#include "services/viewer/checked_match.hpp"

namespace hindsight::viewer {

// A match as it stood at one time. Any thread may use it.
class ListedMatch {
 public:
  ListedMatch(std::shared_ptr<const replay::Recording> recording, std::size_t place,
              replay::VerifyOptions rules, std::uint64_t edition);

  // Takes over what still holds of an earlier listing of the match. Call it before sharing this one.
  void succeed(const ListedMatch& earlier);

  const std::string& name() const { return name_; }
  // Numbers this state of the match. It gets a new edition when it grows.
  std::uint64_t edition() const { return edition_; }
  std::span<const Seq> last_seqs() const { return last_seqs_; }  // One for each source.
  const replay::VerifyOptions& rules() const { return rules_; }
  // A reader of the caller's own, which must not outlive this.
  std::unique_ptr<replay::Match> read() const { return recording_->open(place_); }

  // Verifies the match on the first call, and gives the same result afterwards. A failure is in the result's
  // `problem`.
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

}  // namespace hindsight::viewer
