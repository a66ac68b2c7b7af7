#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

// The replicated state that the server owes one client. Whatever is new goes out once, and again at intervals
// until a receipt comes; so nothing is lost for good, however many keys are in flight.
class Replicator {
 public:
  // Starts to replicate an actor. Cues that it played before this call are not sent.
  void add_actor(const Actor& actor);
  void remove_actor(ActorId actor) { actors_.erase(actor); }
  void acknowledge(std::uint16_t key);
  void confirm(const Receipt& receipt);

  // Returns the state to send now, which is empty if nothing is due.
  StateUpdate next_update(ClientId client, double now, double resend_after);
  bool is_up_to_date() const;
  std::size_t unconfirmed_keys() const { return key_count_; }

 private:
  struct ActorProgress {
    const Actor* actor = nullptr;
    std::uint64_t cues_after = 0;
    std::uint64_t confirmed = 0;
    std::uint64_t sent = 0;
    double sent_at = 0;
  };

  struct OwedKey {
    std::uint16_t number = 0;
    double sent_at = -kForever;
  };

  std::map<ActorId, ActorProgress> actors_;
  std::vector<OwedKey> keys_;
  // A receipt clears a key's bit, and the next update takes it off the list.
  std::bitset<kLastKey + 1> unconfirmed_;
  std::bitset<kLastKey + 1> listed_;
  std::size_t key_count_ = 0;
};

}  // namespace hindsight::prediction::detail
