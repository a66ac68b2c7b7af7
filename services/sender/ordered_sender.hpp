#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "schemas/batch/batch_header.hpp"
#include "services/publisher/transport.hpp"

namespace hindsight {

// Sends a source's batch only once the one before it is durable. So if the recorder holds other events under
// the same names, it refuses the first batch that differs, and no later one is joined on to those events. It
// belongs to one thread, and sends only inside work().
class OrderedSender {
 public:
  // Throws if the options cannot work. The recorder need not be running yet.
  explicit OrderedSender(const PublisherOptions& options);

  void add(SealedBatch batch);
  // Sends, and waits at most `timeout` for answers. Throws once a batch has been refused for good.
  void work(std::chrono::milliseconds timeout);

  bool is_idle() const { return durable_events_ == added_events_; }
  // False while the batches that wait are past the options' `max_unacknowledged_bytes`.
  bool has_room() const { return waiting_bytes_ < most_waiting_bytes_; }
  std::uint64_t durable_events() const { return durable_events_; }
  std::uint64_t waiting_events() const { return added_events_ - durable_events_; }
  // Why batches are waiting.
  std::string delay() const { return transport_->delay(); }

 private:
  void send_oldest_of_each_source();

  std::unique_ptr<Transport> transport_;
  std::map<std::pair<std::string, std::string>, std::deque<SealedBatch>> waiting_;  // By match and source.
  std::size_t waiting_bytes_ = 0;
  std::size_t most_waiting_bytes_;
  std::uint64_t last_sent_ = 0;
  std::uint64_t added_events_ = 0;
  std::uint64_t sent_events_ = 0;
  std::uint64_t durable_events_ = 0;
};

}  // namespace hindsight
