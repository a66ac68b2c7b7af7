#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "services/intake/destination.hpp"
#include "services/intake/quotas.hpp"
#include "services/net/listen/router.hpp"

namespace hindsight::intake {

// The limits for a peer apply to each ticket or public key or, with neither, to each connection.
struct IntakeLimits {
  std::size_t peer_unacknowledged_bytes = std::size_t{16} << 20U;
  std::size_t peer_open_sources = 65536;
  // A source that has not stopped counts as open for this long after its last batch.
  std::chrono::seconds source_idle{60};
  std::size_t total_unacknowledged_bytes = std::size_t{128} << 20U;
  Quota quota{};
  Quota server_quota{};  // In its place, for a key or ticket that may write as a server.
};

// The receiving end of the ingest protocol: it checks each offer and its sender, passes the batch on, and
// answers. It belongs to the router's thread.
class Intake {
 public:
  // Hears the first refusal among a post's batches, or nothing once all are durable.
  using OnPostAnswered = std::function<void(const std::optional<ingest::Refusal>&)>;

  Intake(net::Router& router, const net::AccessControl& access, IntakeLimits limits = {});

  // Refuses the request, with the reason, or submits its batch and answers when the outcome comes.
  void take(net::Request request, Destination& destination);
  // Submits all the batches of an HTTP post, or none. The caller has checked them, and charged the quota.
  void take_post(const std::string& account_name, const std::string& sender,
                 std::vector<storage::PreparedBatch> batches, Destination& destination,
                 OnPostAnswered on_answered);
  // For the destination, which may call it on any thread.
  Destination::OnOutcomes outcome_handler();
  // Any thread may use them.
  Quotas& quotas() { return quotas_; }

  // The caller should then leave requests in the socket, which holds their senders back.
  bool is_full() const { return unacknowledged_bytes_ >= limits_.total_unacknowledged_bytes; }
  // Every batch that was taken has been answered.
  bool is_idle() const { return unacknowledged_bytes_ == 0; }

 private:
  using Clock = std::chrono::steady_clock;
  using Answers = boost::unordered_flat_map<std::string, ingest::Answer>;  // By peer.

  struct HeldRefusal {
    std::uint64_t after;  // It is sent once that many of the account's batches have been answered.
    std::string peer;
    ingest::Refusal refusal;
  };

  struct Account {
    std::string sender;
    std::size_t unacknowledged_bytes = 0;
    std::uint64_t submitted = 0;
    std::uint64_t answered = 0;
    std::vector<HeldRefusal> held;
    boost::unordered_flat_map<std::size_t, Clock::time_point> open_sources;  // By a hash of match and source.
  };

  struct Post {
    std::size_t unanswered;
    OnPostAnswered on_answered;
    std::optional<ingest::Refusal> refusal{};
  };

  void admit(net::Request& request, std::uint64_t id, const Permit& permit, const net::Sender& sender,
             Destination& destination);
  Account& make_room(const std::string& account_name, std::span<const storage::PreparedBatch> batches);
  void submit(Account& account, ReplyTo reply_to, storage::PreparedBatch batch, Destination& destination);
  void refuse(const std::string& peer, const std::string& account_name, ingest::Refusal refusal);
  void answer(const std::vector<Outcome>& outcomes);
  void answer_post(const Outcome& outcome);
  void forget_idle_sources(Clock::time_point now);

  net::Router* router_;
  const net::AccessControl* access_;
  IntakeLimits limits_;
  Permits permits_;
  Quotas quotas_;
  storage::BatchPreparer preparer_;
  boost::unordered_flat_map<std::string, Account> accounts_;
  boost::unordered_flat_map<std::uint64_t, Post> posts_;
  std::uint64_t last_post_ = 0;
  std::size_t unacknowledged_bytes_ = 0;
  Clock::time_point sweep_at_;
};

}  // namespace hindsight::intake
