#include "services/intake/intake.hpp"

#include <cassert>

#include "services/intake/refused.hpp"
#include "services/net/listen/protocol_version.hpp"

namespace hindsight::intake {

using ingest::Refusal;
using ingest::RefusalKind;

Intake::Intake(net::Router& router, const net::AccessControl& access, IntakeLimits limits)
    : router_(&router),
      access_(&access),
      limits_(limits),
      permits_(access),
      quotas_(limits.quota, limits.server_quota) {}

void Intake::take(net::Request request, Destination& destination) {
  const std::optional<ingest::Offer> offer = ingest::decode_offer(request.frames.front());
  net::Sender sender{.address = std::move(request.address), .public_key = std::move(request.public_key)};
  Permit permit;
  try {
    if (!offer || request.frames.size() != 2)
      throw Refused(RefusalKind::malformed, "a request is two frames: an Offer, then a batch");
    if (offer->version != ingest::kProtocolVersion)
      throw Refused(RefusalKind::malformed, "{}",
                    net::wrong_protocol(offer->version, ingest::kProtocolVersion));
    permit = offer->ticket.empty() ? permits_.by_key(sender, request.peer)
                                   : permits_.by_ticket(sender, offer->ticket, request.peer);
    admit(request, offer->id, permit, sender, destination);
  } catch (const Refused& refused) {
    access_->note_refusal(sender, to_string(refused.kind()), refused.what());
    refuse(request.peer, permit.account, {offer ? offer->id : 0, refused.kind(), refused.what()});
  }
}

void Intake::admit(net::Request& request, std::uint64_t id, const Permit& permit, const net::Sender& sender,
                   Destination& destination) {
  const std::size_t bytes = request.frames[1].size();
  const Clock::time_point now = Clock::now();
  quotas_.charge(permit, bytes, now);
  storage::PreparedBatch batch;
  try {
    batch = preparer_.prepare(std::move(request.frames[1]));
  } catch (const Error& error) {
    throw Refused(RefusalKind::malformed, "{}", error.what());
  }
  permits_.check(permit, sender, batch);
  quotas_.count_source(permit, batch.header.source, now);
  Account* account = nullptr;
  try {
    account = &make_room(permit.account, {&batch, 1});
  } catch (const Refused&) {
    quotas_.refund(permit.account, bytes);
    throw;
  }
  account->sender = sender.name;
  submit(*account, {request.peer, permit.account, id, bytes}, std::move(batch), destination);
}

void Intake::take_post(const std::string& account_name, const std::string& sender,
                       std::vector<storage::PreparedBatch> batches, Destination& destination,
                       OnPostAnswered on_answered) {
  assert(!batches.empty());
  Account* account = nullptr;
  try {
    if (is_full()) throw Refused(RefusalKind::over_limit, "too much is waiting for the disk");
    account = &make_room(account_name, batches);
  } catch (const Refused& refused) {
    return on_answered(Refusal{0, refused.kind(), refused.what()});
  }
  account->sender = sender;
  posts_.emplace(++last_post_, Post{batches.size(), std::move(on_answered)});
  for (storage::PreparedBatch& batch : batches) {
    ReplyTo reply_to{{}, account_name, last_post_, batch.sent.size()};
    submit(*account, std::move(reply_to), std::move(batch), destination);
  }
}

// Counts the batches' sources as open or stopped. Throws Refused if the account would pass a limit.
Intake::Account& Intake::make_room(const std::string& account_name,
                                   std::span<const storage::PreparedBatch> batches) {
  const Clock::time_point now = Clock::now();
  forget_idle_sources(now);
  Account& account = accounts_[account_name];
  std::size_t bytes = account.unacknowledged_bytes;
  for (const storage::PreparedBatch& batch : batches) {
    bytes += batch.sent.size();
    if (bytes > limits_.peer_unacknowledged_bytes) {
      throw Refused(RefusalKind::over_limit, "more than {} bytes would be unacknowledged",
                    limits_.peer_unacknowledged_bytes);
    }
    const std::size_t source =
        std::hash<std::string>()(batch.header.match) * 31 + std::hash<std::string>()(batch.header.source);
    if (batch.ends_source) {
      account.open_sources.erase(source);
    } else if (account.open_sources.size() < limits_.peer_open_sources ||
               account.open_sources.contains(source)) {
      account.open_sources[source] = now;
    } else {
      throw Refused(RefusalKind::over_limit, "more than {} sources would be open", limits_.peer_open_sources);
    }
  }
  return account;
}

void Intake::submit(Account& account, ReplyTo reply_to, storage::PreparedBatch batch,
                    Destination& destination) {
  account.unacknowledged_bytes += reply_to.bytes;
  unacknowledged_bytes_ += reply_to.bytes;
  ++account.submitted;
  destination.submit(std::move(reply_to), {account.sender, wall_clock_now()}, std::move(batch));
}

// At a refusal that may pass, a publisher connects afresh and sends all that is unacknowledged. If that
// overtook the answers to the batches before it, they would use up the limit again each time, for ever.
void Intake::refuse(const std::string& peer, const std::string& account_name, Refusal refusal) {
  constexpr std::size_t kMostHeld = 1024;
  const auto found = accounts_.find(account_name);
  if (refusal.is_final() || found == accounts_.end() || found->second.unacknowledged_bytes == 0)
    return router_->reply(peer, ingest::encode(ingest::Answer{.refused = {std::move(refusal)}}));
  // A peer that misses its answer sends the batch again.
  if (Account& account = found->second; account.held.size() < kMostHeld)
    account.held.push_back({account.submitted, peer, std::move(refusal)});
}

void Intake::forget_idle_sources(Clock::time_point now) {
  if (now < sweep_at_) return;
  sweep_at_ = now + std::chrono::seconds(1);
  for (auto& [name, account] : accounts_) {
    erase_if(account.open_sources,
             [&](const auto& source) { return now - source.second > limits_.source_idle; });
  }
  erase_if(accounts_, [](const auto& entry) {
    return entry.second.unacknowledged_bytes == 0 && entry.second.open_sources.empty();
  });
}

Destination::OnOutcomes Intake::outcome_handler() {
  return [this](std::vector<Outcome> outcomes) {
    router_->post([this, outcomes = std::move(outcomes)] { answer(outcomes); });
  };
}

void Intake::answer(const std::vector<Outcome>& outcomes) {
  Answers answers;
  for (const Outcome& outcome : outcomes) {
    const auto& [reply_to, refusal, reason] = outcome;
    Account& account = accounts_[reply_to.account];
    assert(account.unacknowledged_bytes >= reply_to.bytes);  // A batch has exactly one outcome.
    account.unacknowledged_bytes -= reply_to.bytes;
    unacknowledged_bytes_ -= reply_to.bytes;
    ++account.answered;
    if (reply_to.peer.empty()) {
      answer_post(outcome);
    } else if (refusal) {
      if (refusal == RefusalKind::unavailable) quotas_.refund(reply_to.account, reply_to.bytes);
      access_->note_refusal({account.sender}, to_string(*refusal), reason);
      answers[reply_to.peer].refused.push_back({reply_to.id, *refusal, reason});
    } else {
      answers[reply_to.peer].acknowledged.push_back(reply_to.id);
    }
    auto held = account.held.begin();
    for (; held != account.held.end() && held->after <= account.answered; ++held)
      answers[held->peer].refused.push_back(std::move(held->refusal));
    account.held.erase(account.held.begin(), held);
  }
  for (const auto& [peer, peer_answer] : answers) router_->reply(peer, ingest::encode(peer_answer));
}

void Intake::answer_post(const Outcome& outcome) {
  const auto found = posts_.find(outcome.reply_to.id);
  Post& post = found->second;
  if (outcome.refusal && !post.refusal) post.refusal = {0, *outcome.refusal, outcome.reason};
  if (--post.unanswered != 0) return;
  post.on_answered(post.refusal);
  posts_.erase(found);
}

}  // namespace hindsight::intake
