#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <stop_token>
#include <thread>

#include "base/os/wakeup.hpp"
#include "services/feed/plain_feed.hpp"
#include "services/feed/readers.hpp"
#include "services/feed/subscriptions.hpp"

namespace hindsight::feed {

struct FeedOptions {
  std::string plain_feed_endpoint{};  // Empty for no plain feed.
  bool verify = true;
  replay::LiveOptions live{};
  std::size_t tail_bytes = storage::kDefaultTailBytes;
};

// All that goes out of a log while it is written: subscriptions, readers, the plain feed and live findings.
// It works on three threads of its own, and needs of the log's writer only the two hooks below.
class Feed {
 public:
  // Throws if the plain feed cannot listen.
  Feed(std::filesystem::path log, FeedOptions options, net::Router& router, const net::AccessControl& access,
       Metrics& metrics);
  Feed(Feed&&) = delete;
  ~Feed() { stop(); }

  // Call it once the writer has opened the log, and on_durable() has been told its size.
  void start();
  // Call it before the writer lets go of the log.
  void stop();

  // For the writer's thread. Neither waits for a subscriber.
  void on_append(storage::SharedBlock block) { tail_.append(std::move(block)); }
  void on_durable(std::uint64_t size);
  // For the router's thread, with a request whose first frame is_request().
  void take(net::Request request);

  // Returns once the findings that were pruned before that position are off the disk. Throws if that is held
  // up, or it is told to stop. Any thread but the writer's may call it.
  void await_sweep(storage::Position end, const std::stop_token& stop);

  FeedStore& announced() { return store_; }
  const storage::Tail& tail() const { return tail_; }
  // Empty if there is no plain feed.
  std::string plain_feed_endpoint() const { return plain_feed_ ? plain_feed_->endpoint() : std::string(); }

 private:
  void serve();
  void verify();
  void keep_working(Wakeup& wakeup, std::string_view what, const std::function<bool()>& work);

  std::filesystem::path log_;
  FeedOptions options_;
  Replies replies_;
  const net::AccessControl* access_;
  Metrics* metrics_;
  storage::Tail tail_;
  FeedStore store_;
  storage::History history_;  // The serving thread's.
  std::optional<Subscriptions> subscriptions_;
  std::optional<Readers> readers_;
  std::optional<PlainFeed> plain_feed_;

  std::atomic<storage::Position> checked_end_{storage::Position{}};
  std::mutex sweep_mutex_;
  storage::Position swept_end_{};
  std::string sweep_fault_;
  std::atomic<bool> stopping_ = false;
  Wakeup serving_wakeup_;
  Wakeup verifying_wakeup_;
  Wakeup reading_wakeup_;
  std::thread serving_;
  std::thread reading_;
  std::thread verifying_;
};

}  // namespace hindsight::feed
