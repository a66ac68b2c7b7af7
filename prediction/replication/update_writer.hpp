#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "prediction/replication/fragments.hpp"
#include "prediction/replication/packet_size.hpp"

namespace hindsight::prediction::detail {

// Fills updates with states and keys, and begins another when one is full.
class UpdateWriter {
 public:
  // Each update begins as a copy of `blank`. `fragments` counts the updates that were split, and is null for
  // a client that cannot join them.
  UpdateWriter(std::vector<Packet>& packets, const StateUpdate& blank, std::size_t room,
               std::uint32_t* fragments)
      : packets_(packets), blank_(blank), room_(room), fragments_(fragments) {}

  std::size_t size_of(const ActorState& state) const { return encoded_size_bound(state, blank_.compact); }
  // What the update that is being filled can still take.
  std::size_t left() const { return room_ - std::min(room_, used_ + blank_.deferred.size() * kKeyBytes); }

  void add(ActorState&& state, std::size_t size) {
    if (size > left()) finish();
    const bool is_too_large = size > left();
    current(size).actors.push_back(std::move(state));
    if (!is_too_large || fragments_ == nullptr) return;
    StateUpdate update = std::move(current(0));
    packets_.pop_back();
    send_in_fragments(std::move(update), ++*fragments_, room_, packets_);
    finish();
  }

  void add(std::uint16_t key) {
    if (kKeyBytes > left()) finish();
    current(kKeyBytes).acknowledged.push_back(key);
  }

 private:
  StateUpdate& current(std::size_t more) {
    if (used_ == 0) packets_.emplace_back(blank_);
    used_ += more;
    return *std::get_if<StateUpdate>(&packets_.back());
  }

  void finish() { used_ = 0; }

  std::vector<Packet>& packets_;
  const StateUpdate& blank_;
  std::size_t room_;
  std::uint32_t* fragments_;
  std::size_t used_ = 0;
};

}  // namespace hindsight::prediction::detail
