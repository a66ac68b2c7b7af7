#include "services/publisher/delivery.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/text/keyword.hpp"
#include "base/text/utf8_path.hpp"
#include "schemas/batch/batch_file.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight {
namespace {

// Half of what a recorder allows a peer.
constexpr std::size_t kMaxBytesInFlight = std::size_t{8} << 20U;
constexpr std::size_t kSmallestWindow = std::size_t{16} << 10U;
// Silence for this long counts as a lost connection. It doubles each time, so that a slow disk is not
// flooded.
constexpr auto kFirstPatience = std::chrono::seconds(2);
constexpr auto kMostPatience = std::chrono::seconds(32);
constexpr auto kReopenPause = std::chrono::milliseconds(100);
constexpr auto kOverLimitPause = std::chrono::seconds(1);
constexpr auto kSpoolInterval = std::chrono::milliseconds(500);

}  // namespace

std::unique_ptr<Delivery> Delivery::open(const PublisherOptions& options, std::string& error) {
  std::optional<curve::ClientKeys> keys =
      options.ticket.empty() ? curve::ClientKeys::load(options.credentials, error)
                             : curve::ClientKeys::load_for_ticket(options.credentials, error);
  if (!keys) return nullptr;
  std::optional<Spool> spool;
  if (!options.spool_directory.empty()) {
    spool = Spool::open(options.spool_directory, options.max_spool_bytes, error);
    if (!spool) return nullptr;
  }
  if (options.endpoints.empty()) {
    error = "a publisher needs an endpoint or a file";
    return nullptr;
  }
  auto delivery = std::make_unique<Delivery>(options, std::move(*keys), std::move(spool));
  // Every endpoint is opened, so that a mistake shows now and not at a failover. The first is left open.
  for (std::size_t left = options.endpoints.size(); left > 0; --left) {
    if (delivery->connection_.open(options.endpoints[left - 1])) continue;
    error = delivery->connection_.problem();
    return nullptr;
  }
  return delivery;
}

Delivery::Delivery(const PublisherOptions& options, curve::ClientKeys keys, std::optional<Spool> spool)
    : Transport(options),
      endpoints_(options.endpoints),
      connection_(std::move(keys)),
      ticket_(trimmed(options.ticket)),
      max_pending_bytes_(options.max_unacknowledged_bytes),
      window_(kMaxBytesInFlight),
      patience_(kFirstPatience),
      spool_(std::move(spool)) {}

std::uint64_t Delivery::add(std::string batch) {
  ++last_id_;
  // The recorder would cut us off with no answer, and we would send it again for ever.
  if (batch.size() > limits::kMaxBatchBytes) {
    count_lost("a batch of " + std::to_string(batch.size()) + " bytes is past the limit, and was dropped");
    return last_id_;
  }
  if (pending_.empty()) progress_at_ = Clock::now();
  pending_bytes_ += batch.size();
  pending_.emplace_hint(pending_.end(), last_id_, std::move(batch));
  return last_id_;
}

void Delivery::work(std::chrono::milliseconds timeout) {
  if (spool_at_ && Clock::now() >= *spool_at_) spool_waiting();
  if (reopen_at_ && Clock::now() < *reopen_at_)
    return std::this_thread::sleep_for(std::min(timeout, kReopenPause));
  if (std::exchange(reopen_at_, std::nullopt)) {
    endpoint_ = (endpoint_ + 1) % endpoints_.size();
    progress_at_ = Clock::now();
    if (!connection_.open(endpoints_[endpoint_])) return start_again(connection_.problem());
  }
  if (connection_.is_up()) {
    unspool();
    send_more();
  }
  const bool held = connection_.wait(timeout);
  while (const auto frames = connection_.receive()) {
    if (const auto answer = ingest::decode_answer(frames->front())) take_answer(*answer);
  }
  if (reopen_at_) return;
  if (!held) {
    start_again(connection_.problem());
  } else if (!pending_.empty() && Clock::now() - progress_at_ > patience_) {
    patience_ = std::min<Clock::duration>(2 * patience_, kMostPatience);
    start_again(connection_.is_up() ? endpoints_[endpoint_] + " does not answer" : connection_.problem());
  }
}

void Delivery::send_more() {
  for (auto next = pending_.upper_bound(sent_id_); next != pending_.end() && bytes_in_flight_ < window_;
       ++next) {
    const ingest::Offer offer{.id = next->first, .ticket = ticket_for(next->first)};
    if (!connection_.send({ingest::encode(offer), next->second})) return;
    sent_id_ = next->first;
    bytes_in_flight_ += next->second.size();
  }
}

// What an earlier publisher left in the spool may be of another match, and goes with the ticket that it had.
const std::string& Delivery::ticket_for(std::uint64_t id) const {
  const bool has_its_own = unspooling_ && !unspooling_->ticket.empty() && id >= unspooling_->first_id &&
                           id <= unspooling_->last_id;
  return has_its_own && !ticket_.empty() ? unspooling_->ticket : ticket_;
}

void Delivery::take_answer(const ingest::Answer& answer) {
  const std::size_t bytes_before = pending_bytes_;
  for (const std::uint64_t id : answer.acknowledged) {
    if (forget(id)) count_acknowledged();
  }
  window_ = std::min(window_ + (bytes_before - pending_bytes_), kMaxBytesInFlight);
  if (!answer.acknowledged.empty() && !reopen_at_) {
    patience_ = kFirstPatience;
    spool_at_.reset();
    delay_.clear();
  }
  for (const ingest::Refusal& refusal : answer.refused) {
    const std::string why = endpoints_[endpoint_] + " refused a batch: " + refusal.reason;
    if (!refusal.is_final()) {
      if (reopen_at_) continue;
      start_again(why);
      if (refusal.kind == ingest::RefusalKind::over_limit) slow_down();
    } else if (forget(refusal.id)) {
      count_lost(why);
    }
  }
}

bool Delivery::forget(std::uint64_t id) {
  const auto batch = pending_.find(id);
  if (batch == pending_.end()) return false;
  // Only the oldest counts as progress, so a batch that went astray is noticed while later ones are answered.
  if (batch == pending_.begin()) progress_at_ = Clock::now();
  if (id <= sent_id_) bytes_in_flight_ -= batch->second.size();
  pending_bytes_ -= batch->second.size();
  pending_.erase(batch);
  return true;
}

void Delivery::start_again(const std::string& why) {
  sent_id_ = bytes_in_flight_ = 0;
  reopen_at_ = Clock::now() + kReopenPause;
  if (spool_ && !spool_at_) spool_at_ = Clock::now() + kSpoolInterval;
  delay_ = why;
  // With nothing to send, a recorder that has not started yet is no problem.
  if (!pending_.empty()) report(why);
}

// Sending all that waits, again and again, would only fill the player's line with what is refused.
void Delivery::slow_down() {
  window_ = kSmallestWindow;
  // A file of the spool would be sent from its start each time, and might never get through whole.
  spool_at_.reset();
  reopen_at_ = Clock::now() + kOverLimitPause;
}

void Delivery::unspool() {
  if (unspooling_) {
    const auto left = pending_.lower_bound(unspooling_->first_id);
    if (left != pending_.end() && left->first <= unspooling_->last_id) return;
    if (!unspooling_->is_whole) {
      count_lost(text_of_path(unspooling_->path) +
                 " is damaged; its whole batches were sent, and it is kept as .damaged");
    }
    spool_->remove(unspooling_->path, unspooling_->is_whole);
    unspooling_.reset();
  }
  std::optional<Spool::File> file = spool_ ? spool_->take() : std::nullopt;
  if (!file) return;
  unspooling_ = {file->path, file->is_whole, last_id_ + 1, last_id_ + file->batches.size(), file->ticket};
  for (std::string& batch : file->batches) add(std::move(batch));
}

// Moves what is waiting from memory to the spool. Batches that were read from the spool are still in it.
void Delivery::spool_waiting() {
  spool_at_ = Clock::now() + kSpoolInterval;
  if (unspooling_) {
    for (std::uint64_t id = unspooling_->first_id; id <= unspooling_->last_id; ++id) forget(id);
    spool_->put_back(std::exchange(unspooling_, std::nullopt)->path);
  }
  if (pending_.empty()) return;
  std::string records;
  for (const auto& [id, batch] : pending_) batch_file::append_record(records, batch);
  if (std::string error; !spool_->write(records, ticket_, error)) return report(error);
  count_spooled(pending_.size());
  while (!pending_.empty()) forget(pending_.begin()->first);
}

void Delivery::park() {
  if (!spool_) return;
  if (connection_.is_up()) unspool();
  spool_waiting();
}

bool Delivery::is_answered_through(std::uint64_t batch) const {
  return (pending_.empty() || pending_.begin()->first > batch) && !unspooling_ &&
         (!spool_ || spool_->empty());
}

std::string Delivery::delay() const {
  if (!delay_.empty()) return delay_;
  return connection_.is_up() ? endpoints_[endpoint_] + " has not answered yet" : connection_.problem();
}

}  // namespace hindsight
