#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <random>

#include "services/feed/cursor_marks.hpp"
#include "services/feed/peer_request.hpp"

namespace hindsight::feed {

// Serves the commands that take a recorder's address as their input. A connection has at most one request
// waiting, and is sent no page until it shows that it has read the last, so each gets its turn and a slow one
// costs a page. All but take() belongs to one thread.
class Readers {
 public:
  Readers(const std::filesystem::path& log, const storage::Tail& tail, FeedStore& store,
          const Replies& replies, const net::AccessControl& access);

  // Queues a request, on the router's thread.
  void take(PeerRequest asked);
  // Answers the request that has waited longest. False if there was none.
  bool serve();

 private:
  using Clock = std::chrono::steady_clock;

  struct Reader {
    std::uint64_t token = 0;
    std::string mark{};  // It was found to hold. A log is restored only while its recorder is stopped.
    Clock::time_point asked_at{};
  };

  Reader& admit(const PeerRequest& asked);
  void answer(const PeerRequest& asked);

  std::string log_id_;
  storage::History history_;
  CursorMarks marks_;
  const Replies* replies_;
  const net::AccessControl* access_;
  std::map<std::string, Reader> readers_;  // By connection.
  std::mt19937_64 tokens_{std::random_device()()};

  std::mutex mutex_;
  std::deque<PeerRequest> queue_;  // At most kMostSubscribers.
};

}  // namespace hindsight::feed
