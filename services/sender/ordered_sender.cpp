#include "services/sender/ordered_sender.hpp"

#include "base/error/error.hpp"

namespace hindsight {

OrderedSender::OrderedSender(const PublisherOptions& options)
    : most_waiting_bytes_(options.max_unacknowledged_bytes) {
  std::string error;
  transport_ = Transport::open(options, error);
  if (!transport_) throw Error(error);
}

void OrderedSender::add(SealedBatch batch) {
  added_events_ += batch.header.events();
  waiting_bytes_ += batch.bytes.size();
  auto& queue = waiting_[{batch.header.match, batch.header.source}];
  queue.push_back(std::move(batch));
}

void OrderedSender::work(std::chrono::milliseconds timeout) {
  if (durable_events_ == sent_events_) send_oldest_of_each_source();
  transport_->work(timeout);
  if (!transport_->first_loss().empty()) throw Error(transport_->first_loss());
  if (transport_->is_answered_through(last_sent_)) durable_events_ = sent_events_;
}

void OrderedSender::send_oldest_of_each_source() {
  for (auto& [source, batches] : waiting_) {
    SealedBatch& oldest = batches.front();
    sent_events_ += oldest.header.events();
    waiting_bytes_ -= oldest.bytes.size();
    last_sent_ = transport_->add(std::move(oldest.bytes));
    batches.pop_front();
  }
  std::erase_if(waiting_, [](const auto& source) { return source.second.empty(); });
}

}  // namespace hindsight
