#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <string>

#include "services/metrics/metrics.hpp"
#include "services/net/listen/router.hpp"
#include "services/recorder/destination.hpp"

namespace hindsight::recorder {

// The limits for a peer apply to each public key or, with no allow-list, to each connection.
struct IntakeLimits {
  std::size_t peer_unacknowledged_bytes = std::size_t{16} << 20U;
  std::size_t peer_open_sources = 65536;
  // A source that has not stopped counts as open for this long after its last batch.
  std::chrono::seconds source_idle{60};
  std::size_t total_unacknowledged_bytes = std::size_t{128} << 20U;
};

// The receiving end of the ingest protocol: it checks each offer and its sender, passes the batch on, and
// answers. It belongs to the router's thread.
class Intake {
 public:
  Intake(net::Router& router, const net::AccessControl& access, Metrics& metrics, IntakeLimits limits = {})
      : router_(&router), access_(&access), metrics_(&metrics), limits_(limits) {}

  // Refuses the request at once, with the reason, or submits its batch and answers when the outcome comes.
  void take(net::Request request, Destination& destination);
  // For the destination, which may call it on any thread.
  Destination::OnOutcomes outcome_handler();

  // The caller should then leave requests in the socket, which holds their senders back.
  bool is_full() const { return unacknowledged_bytes_ >= limits_.total_unacknowledged_bytes; }
  // Every batch that was taken has been answered.
  bool is_idle() const { return unacknowledged_bytes_ == 0; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Account {
    std::size_t unacknowledged_bytes = 0;
    boost::unordered_flat_map<std::size_t, Clock::time_point> open_sources;  // By a hash of match and source.
  };

  std::optional<ingest::Refusal> admit(net::Request& request, std::uint64_t id, Destination& destination);
  void answer(const std::vector<Outcome>& outcomes);
  void send(const std::string& peer, const ingest::Answer& answer);
  void forget_idle_sources(Clock::time_point now);

  net::Router* router_;
  const net::AccessControl* access_;
  Metrics* metrics_;
  IntakeLimits limits_;
  storage::BatchPreparer preparer_;
  boost::unordered_flat_map<std::string, Account> accounts_;
  std::size_t unacknowledged_bytes_ = 0;
  Clock::time_point sweep_at_;
  Clock::time_point log_refusal_at_;
};

}  // namespace hindsight::recorder
