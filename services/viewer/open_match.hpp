#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "replay/index/match_index.hpp"
#include "services/viewer/listed_match.hpp"

namespace hindsight::viewer {

// An index that is built when it is first used. Any thread may use it.
class LazyIndex {
 public:
  // `limit` is as for MatchIndex. The match must outlive it.
  LazyIndex(const ListedMatch& listed, std::size_t limit) : listed_(&listed), limit_(limit) {}

  bool is_built() const { return is_built_; }

  // Calls `use` with the index, and lets no other thread at it meanwhile.
  template <class Use>
  auto with(Use use) {
    const std::lock_guard lock(mutex_);
    if (!match_) match_ = listed_->read();
    if (!index_) index_.emplace(*match_, limit_);
    is_built_ = true;
    return use(*index_);
  }

 private:
  const ListedMatch* listed_;
  std::size_t limit_;
  std::mutex mutex_;
  std::unique_ptr<replay::Match> match_;
  std::optional<replay::MatchIndex> index_;
  std::atomic<bool> is_built_ = false;
};

// A match that someone is looking at. Any thread may use it.
class OpenMatch {
 public:
  explicit OpenMatch(std::shared_ptr<ListedMatch> listed);

  ListedMatch& listed() const { return *listed_; }

  LazyIndex& whole() { return whole_; }
  // The start of the match. It takes as long to build however long the match is.
  LazyIndex& opening() { return opening_; }
  // The opening, if the whole would keep someone waiting.
  LazyIndex& soonest();

  // The listed findings with their stories. The first call reads the match again to tell them.
  const std::vector<replay::Finding>& narrated_findings();
  // Any finding of the match, narrated. For one that is not listed, it checks the match again.
  std::optional<replay::Finding> finding(std::string_view id);

 private:
  std::shared_ptr<ListedMatch> listed_;
  LazyIndex whole_;
  LazyIndex opening_;
  std::mutex narrating_;
  std::optional<std::vector<replay::Finding>> narrated_;
};

}  // namespace hindsight::viewer
