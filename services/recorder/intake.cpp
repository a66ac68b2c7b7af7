#include "services/recorder/intake.hpp"

#include <spdlog/spdlog.h>

#include <cassert>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/net/listen/protocol_version.hpp"

namespace hindsight::recorder {

using ingest::Refusal;
using ingest::RefusalKind;

void Intake::take(net::Request request, Destination& destination) {
  const std::optional<ingest::Offer> offer = ingest::decode_offer(request.frames.front());
  std::optional<Refusal> refusal;
  if (!offer || request.frames.size() != 2) {
    refusal = {offer ? offer->id : 0, RefusalKind::malformed,
               "a request is two frames: an Offer, then a batch"};
  } else if (offer->version != ingest::kProtocolVersion) {
    refusal = {offer->id, RefusalKind::malformed,
               net::wrong_protocol(offer->version, ingest::kProtocolVersion)};
  } else {
    refusal = admit(request, offer->id, destination);
  }
  if (refusal) send(request.peer, {.refused = {std::move(*refusal)}});
}

std::optional<Refusal> Intake::admit(net::Request& request, std::uint64_t id, Destination& destination) {
  storage::PreparedBatch batch;
  try {
    batch = preparer_.prepare(std::move(request.frames[1]));
  } catch (const Error& error) {
    return Refusal{id, RefusalKind::malformed, error.what()};
  }
  const BatchHeader& header = batch.header;
  storage::Receipt receipt{.time = wall_clock_now()};
  // Looked up for every batch, so that a change to the list holds for connections that are open.
  const std::shared_ptr<const net::AllowList> allowed = access_->allow_list();
  if (allowed) {
    const net::AllowList::Holder* holder = allowed->find(request.public_key);
    if (holder == nullptr || !holder->may(net::Right::publish, header.match, header.source)) {
      return Refusal{id, RefusalKind::forbidden,
                     fmt::format("this key may not publish as {} in match {}", in_quotes(header.source),
                                 in_quotes(header.match))};
    }
    receipt.sender = holder->name;
  }

  const Clock::time_point now = Clock::now();
  forget_idle_sources(now);
  Ticket ticket{request.peer, allowed ? request.public_key : request.peer, id, batch.sent.size()};
  Account& account = accounts_[ticket.account];
  if (account.unacknowledged_bytes + ticket.bytes > limits_.peer_unacknowledged_bytes) {
    return Refusal{
        id, RefusalKind::over_limit,
        fmt::format("more than {} bytes would be unacknowledged", limits_.peer_unacknowledged_bytes)};
  }
  const std::size_t source =
      std::hash<std::string>()(header.match) * 31 + std::hash<std::string>()(header.source);
  if (batch.ends_source) {
    account.open_sources.erase(source);
  } else if (account.open_sources.size() < limits_.peer_open_sources ||
             account.open_sources.contains(source)) {
    account.open_sources[source] = now;
  } else {
    return Refusal{id, RefusalKind::over_limit,
                   fmt::format("more than {} sources would be open", limits_.peer_open_sources)};
  }
  account.unacknowledged_bytes += ticket.bytes;
  unacknowledged_bytes_ += ticket.bytes;
  destination.submit(std::move(ticket), std::move(receipt), std::move(batch));
  return std::nullopt;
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
  boost::unordered_flat_map<std::string, ingest::Answer> answers;
  for (const auto& [ticket, refusal, reason] : outcomes) {
    Account& account = accounts_[ticket.account];
    assert(account.unacknowledged_bytes >= ticket.bytes);  // A batch has exactly one outcome.
    account.unacknowledged_bytes -= ticket.bytes;
    unacknowledged_bytes_ -= ticket.bytes;
    if (refusal) {
      answers[ticket.peer].refused.push_back({ticket.id, *refusal, reason});
    } else {
      answers[ticket.peer].acknowledged.push_back(ticket.id);
    }
  }
  for (const auto& [peer, peer_answer] : answers) send(peer, peer_answer);
}

void Intake::send(const std::string& peer, const ingest::Answer& answer) {
  for (const Refusal& refusal : answer.refused) {
    metrics_->count_refusal(to_string(refusal.kind));
    // One line a second, so that a bad peer cannot fill the disk with complaints.
    if (refusal.kind == RefusalKind::unavailable || Clock::now() < log_refusal_at_) continue;
    log_refusal_at_ = Clock::now() + std::chrono::seconds(1);
    spdlog::warn("refused a batch ({}): {}", to_string(refusal.kind), printable(refusal.reason));
  }
  // A peer that misses its answer sends the batch again.
  router_->reply(peer, ingest::encode(answer));
}

}  // namespace hindsight::recorder
