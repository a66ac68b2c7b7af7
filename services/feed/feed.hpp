#pragma once

#include <atomic>
#include <filesystem>
#include <thread>

#include "base/os/bell.hpp"
#include "services/feed/fan_out.hpp"
#include "services/feed/subscriptions.hpp"

namespace hindsight::feed {

struct FeedOptions {
  std::string fan_out_endpoint{};  // Empty for no plain feed.
  bool verify = true;
  replay::LiveOptions live{};
  std::size_t tail_bytes = std::size_t{16} << 20U;
};

// All that goes out of a log while it is written: subscriptions, the plain feed and live findings. It works
// on two threads of its own, and needs of the log's writer only the two hooks below.
class Feed {
 public:
  // Throws if the plain feed cannot listen.
  Feed(std::filesystem::path log, FeedOptions options, net::Switchboard& switchboard, const net::Gate& gate,
       Metrics& metrics);
  Feed(Feed&&) = delete;
  ~Feed() { stop(); }

  // Call it once the writer has opened the log, and on_durable() has been told its size.
  void start();
  // Call it before the writer lets go of the log.
  void stop();

  // For the writer's thread. Neither waits for a subscriber.
  void on_append(const storage::Envelope& envelope, std::string_view batch) { tail_.append(envelope, batch); }
  void on_durable(std::uint64_t size);
  // For the switchboard's thread, with a request whose first frame is_request().
  void take(net::Request request);

  FeedStore& announced() { return store_; }
  // Empty if there is no plain feed.
  std::string fan_out_endpoint() const { return fan_out_ ? fan_out_->endpoint() : std::string(); }

 private:
  void serve();
  void watch();
  void keep_working(Bell& bell, std::string_view what, const std::function<bool()>& work);

  std::filesystem::path log_;
  FeedOptions options_;
  net::Switchboard* switchboard_;
  const net::Gate* gate_;
  Metrics* metrics_;
  storage::Tail tail_;
  FeedStore store_;
  storage::History history_;  // The serving thread's.
  std::optional<Subscriptions> subscriptions_;
  std::optional<FanOut> fan_out_;

  std::atomic<storage::Position> settled_ = 0;
  std::atomic<bool> stopping_ = false;
  Bell serving_bell_;
  Bell watching_bell_;
  std::thread serving_;
  std::thread watching_;
};

}  // namespace hindsight::feed
