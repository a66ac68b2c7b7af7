#include "services/sender/ordered_sender.hpp"

#include "base/error/error.hpp"

namespace hindsight {

OrderedSender::OrderedSender(const PublisherOptions& options)
    : most_waiting_bytes_(options.max_unacknowledged_bytes) {
  std::string error;
  outlet_ = Outlet::open(options, error);
  if (!outlet_) throw Error(error);
}

void OrderedSender::add(SealedBatch batch) {
  added_events_ += batch.header.events();
  waiting_bytes_ += batch.bytes.size();
  auto& queue = waiting_[{batch.header.match, batch.header.source}];
  queue.push_back(std::move(batch));
}

void OrderedSender::work(std::chrono::milliseconds timeout) {
  if (durable_events_ == sent_events_) send_oldest_of_each_source();
  outlet_->work(timeout);
  if (!outlet_->first_loss().empty()) throw Error(outlet_->first_loss());
  if (outlet_->has_settled(last_sent_)) durable_events_ = sent_events_;
}

void OrderedSender::send_oldest_of_each_source() {
  for (auto& [source, batches] : waiting_) {
    SealedBatch& oldest = batches.front();
    sent_events_ += oldest.header.events();
    waiting_bytes_ -= oldest.bytes.size();
    last_sent_ = outlet_->add(std::move(oldest.bytes));
    batches.pop_front();
  }
  std::erase_if(waiting_, [](const auto& source) { return source.second.empty(); });
}

}  // namespace hindsight
