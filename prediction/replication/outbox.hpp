#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <hindsight/prediction/packet.hpp>

namespace hindsight::prediction::detail {

// The packets that wait for the game to take them, and the batch that is being gathered.
class Outbox {
 public:
  // The digest goes with the next message.
  void greet(std::vector<std::uint16_t> digest) { batch_.rulebook = std::move(digest); }

  void send(Call&& call) {
    if (!joins_batch(call)) flush_batch();
    batch_.calls.push_back(std::move(call));
    if (batches_ == 0 || batch_.calls.front().kind != CallKind::request) flush_batch();
  }

  void begin_batch() { ++batches_; }
  void end_batch() {
    if (--batches_ == 0) flush_batch();
  }

  std::size_t size() const { return packets_.size(); }

  // Hands over the waiting packets. It keeps the memory of the list that it is given, and of a few messages
  // in it.
  void take(std::vector<Packet>& packets) {
    constexpr std::size_t kMostSpare = 8;
    for (Packet& packet : packets) {
      auto* message = std::get_if<Message>(&packet);
      if (message != nullptr && spare_.size() < kMostSpare)
        spare_.emplace_back(std::move(message->calls)).clear();
    }
    packets.clear();
    packets.swap(packets_);
  }

  void clear() {
    packets_.clear();
    batch_.calls.clear();
  }

 private:
  bool joins_batch(const Call& call) const {
    if (batch_.calls.empty() || batch_.calls.size() == kMaxCalls) return false;
    const Call& request = batch_.calls.front();
    return (call.kind == CallKind::data || call.kind == CallKind::end) && call.activation == request.key;
  }

  void flush_batch() {
    if (batch_.calls.empty()) return;
    packets_.emplace_back(std::move(batch_));
    batch_ = {};
    if (spare_.empty()) return;
    batch_.calls = std::move(spare_.back());
    spare_.pop_back();
  }

  std::vector<Packet> packets_;
  Message batch_;
  std::vector<std::vector<Call>> spare_;
  int batches_ = 0;
};

}  // namespace hindsight::prediction::detail
