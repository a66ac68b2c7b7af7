#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <random>

#include "services/feed/groups.hpp"
#include "services/feed/peer_request.hpp"

namespace hindsight::feed {

// The serving end of reliable subscriptions. A subscriber asks for each page, and is sent no other until it
// shows that it has read that one, so a slow one costs a page. All but take() belongs to one thread.
class Subscriptions {
 public:
  Subscriptions(const std::filesystem::path& log, storage::History& history, FeedStore& store,
                const Replies& replies, const net::AccessControl& access, Metrics& metrics);

  // Queues a request, on the router's thread.
  void take(PeerRequest asked);
  // Gives each subscriber a bounded turn. Findings are complete before `checked_end`; with none, nothing is
  // being verified. True if there is more to do at once.
  bool serve(std::optional<storage::Position> checked_end);

 private:
  using Clock = std::chrono::steady_clock;

  struct Peer {
    std::string label;                   // For metrics.
    std::optional<PeerRequest> fetch{};  // Its cursor moves on past what the filters leave out.
    Clock::time_point asked_at{};
    Clock::time_point caught_up_at{};
    std::uint64_t token = 0;
    storage::Position position{};
    bool finished = false;
  };

  void handle(const PeerRequest& asked, bool verifying);
  std::string identity_for(const FeedRequest& request);
  std::string mark_for(const FeedRequest& request, Cursor cursor) const;
  void check_subscription(const FeedRequest& request, bool verifying);
  Page manage(const FeedRequest& request, const ReadingRights& rights);
  Cursor open(const FeedRequest& request, const std::string& name);
  void acknowledge(const FeedRequest& request, const std::string& name);
  void queue_fetch(const PeerRequest& asked, const std::string& name);
  bool fill_page(Peer& peer, storage::Position checked_end);
  void answer(const PeerRequest& asked, Page page);
  void report_lag();

  std::string log_id_;
  storage::History* history_;
  FeedStore* store_;
  CursorMarks marks_;
  Groups groups_;
  const Replies* replies_;
  const net::AccessControl* access_;
  Metrics* metrics_;
  std::map<std::string, Peer> peers_;
  std::uint64_t connections_ = 0;
  std::mt19937_64 tokens_{std::random_device()()};
  Clock::time_point report_at_;

  std::mutex mutex_;
  std::vector<PeerRequest> queue_;
};

}  // namespace hindsight::feed
