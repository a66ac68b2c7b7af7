#pragma once

#include <chrono>
#include <memory>
#include <set>
#include <string>

#include "services/feed/feed_store.hpp"
#include "services/net/listen/access_control.hpp"
#include "services/net/listen/connection_cap.hpp"

namespace hindsight::feed {

// The plain feed: a PUB socket that sends what has become durable, and drops what a subscriber is too slow
// for. One thread at a time may use it.
class PlainFeed {
 public:
  // Throws if it cannot listen. A PUB socket cannot hold a key to some topics, so it lets in only readers of
  // all.
  PlainFeed(const net::AccessControl& access, std::string endpoint);
  ~PlainFeed();

  const std::string& endpoint() const { return endpoint_; }
  // Sends a bounded amount. True if there is more to do at once.
  bool work(storage::History& history, FeedStore& store);

 private:
  std::string listen();
  void read_subscriptions();
  bool is_wanted(std::string_view topic) const;
  void publish(const WireMessage& framed);
  void send_heartbeat();
  void send(std::string_view topic, std::string_view body);

  const net::AccessControl* access_;
  std::string endpoint_;
  std::unique_ptr<zmq::socket_t> socket_;
  std::unique_ptr<net::ConnectionCap> cap_;
  std::uint64_t revocations_ = 0;
  std::chrono::steady_clock::time_point listen_at_;
  std::set<std::string, std::less<>> prefixes_;
  std::optional<Cursor> cursor_;
  std::chrono::steady_clock::time_point heartbeat_at_;
};

}  // namespace hindsight::feed
