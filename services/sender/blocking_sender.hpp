#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "base/error/error.hpp"
#include "services/publisher/transport.hpp"

namespace hindsight {

// For tools: sends sealed batches from the caller's thread and never drops one. It throws at the first that
// is refused, or once nothing has been acknowledged for `patience`.
class BlockingSender {
 public:
  BlockingSender(PublisherOptions options, std::chrono::duration<double> patience) : patience_(patience) {
    options.max_unacknowledged_bytes = std::size_t{16} << 20U;
    std::string error;
    transport_ = Transport::open(options, error);
    if (!transport_) throw Error(error);
  }

  void send(std::string batch) {
    constexpr std::size_t kBytesBetweenTurns = std::size_t{64} << 10U;
    unsent_bytes_ += batch.size();
    last_batch_ = transport_->add(std::move(batch));
    if (unsent_bytes_ < kBytesBetweenTurns) return;
    unsent_bytes_ = 0;
    transport_->work(std::chrono::milliseconds(0));
    work_until([this] { return transport_->has_room(); });
  }

  // Returns once every batch is durable.
  void finish() {
    work_until([this] { return transport_->is_answered_through(last_batch_); });
  }

 private:
  template <class Condition>
  void work_until(Condition done) {
    auto progress_at = std::chrono::steady_clock::now();
    while (transport_->first_loss().empty() && !done()) {
      const std::uint64_t before = transport_->stats().acknowledged_batches;
      transport_->work(std::chrono::milliseconds(50));
      const auto now = std::chrono::steady_clock::now();
      if (transport_->stats().acknowledged_batches != before) progress_at = now;
      if (now - progress_at > patience_)
        throw Error("gave up after {} s: {}", patience_.count(), transport_->delay());
    }
    if (!transport_->first_loss().empty()) throw Error(transport_->first_loss());
  }

  std::unique_ptr<Transport> transport_;
  std::chrono::duration<double> patience_;
  std::uint64_t last_batch_ = 0;
  std::size_t unsent_bytes_ = 0;
};

}  // namespace hindsight
