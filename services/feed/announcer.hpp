#pragma once

#include "services/feed/feed_store.hpp"
#include "services/metrics/metrics.hpp"

namespace hindsight::feed {

// Live verification whose findings are stored, each once, and which goes on where the last one left off. It
// belongs to one thread, and must not be used after it has thrown.
class Announcer {
 public:
  Announcer(storage::History& history, FeedStore& store, const replay::LiveOptions& options,
            Metrics& metrics);

  // Does a bounded amount of work. True if there is more to do at once.
  bool work();
  // Every finding that the events before this position can give is in the store.
  storage::Position checked_end() const { return verifier_.checked_end(); }
  // A finding that is announced from now on owes nothing to a batch that was pruned before this position.
  storage::Position read_end() const { return verifier_.next(); }

 private:
  replay::LiveListener listener();
  void announce_let_go(std::string_view match, std::string_view source, Seq last, std::string_view reason);
  replay::LiveProgress stored_progress();

  storage::History* history_;
  FeedStore* store_;
  Metrics* metrics_;
  std::vector<Announcement> announcements_;
  storage::Position saved_next_{};
  std::size_t saved_open_ = 0;
  std::chrono::steady_clock::time_point save_at_;
  replay::LiveVerifier verifier_;
};

// The finding as one line of JSON, with no newline.
std::string finding_json(const replay::Finding& finding);

}  // namespace hindsight::feed
