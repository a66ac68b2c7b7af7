#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "prediction/actors/actor.hpp"
#include "prediction/replication/update_writer.hpp"

namespace hindsight::prediction::detail {

// The replicated state that the server owes one client. Whatever is new goes out once, and again at intervals
// until a receipt comes; so nothing is lost for good, however many keys are in flight.
//
// A key is never acknowledged ahead of the state that was changed under it, or the client would lose its
// prediction before it had the real thing. It shares a packet with that state, or waits for the receipt.
class Replicator {
 public:
  struct Frame {
    const Rulebook& rules;
    const Settings& settings;
    ClientId client;
    double now;
  };

  // Makes the actor known here, and hidden. Cues that it played before this call are not sent.
  void add_actor(const Actor& actor);
  void remove_actor(ActorId actor) { actors_.erase(actor); }
  bool is_shown(ActorId actor) const;
  // Starts to replicate a hidden actor, and returns its incarnation.
  std::uint32_t show(Actor& actor);
  // Stops that, if it had started, and forgets the cues so far.
  void hide(const Actor& actor);

  // Notes that the actor's latest version was made under one of this client's keys.
  void changed_under_key(const Actor& actor);
  void acknowledge(std::uint16_t key);
  void confirm(const Receipt& receipt);

  // Appends the updates that are due, each begun as a copy of `blank`.
  void send_updates(const Frame& frame, StateUpdate&& blank, std::vector<Packet>& packets);
  bool is_up_to_date() const;
  std::size_t unconfirmed_keys() const { return key_count_; }

 private:
  // The keys from this serial on wait for this version.
  struct KeyedChange {
    std::uint64_t serial = 0;
    std::uint64_t version = 0;
  };

  struct ActorProgress {
    const Actor* actor = nullptr;
    std::uint64_t cues_after = 0;
    bool shown = false;
    std::uint64_t hidden_at = 0;  // The version at which the game last said that the client may not see it.
    std::uint32_t incarnation = 0;
    std::uint64_t first_version = 0;  // A receipt for an older one is from an earlier incarnation.
    std::uint64_t confirmed = 0;
    std::uint64_t sent = 0;
    double sent_at = 0;
    std::vector<KeyedChange> keyed{};  // Those that are not confirmed, oldest first.
  };

  struct OwedKey {
    std::uint16_t number = 0;
    std::uint64_t serial = 0;  // How many acknowledgements came before it.
    double sent_at = -kForever;
  };

  struct Keyed {
    ActorProgress* progress;
    ActorState state;
    std::size_t size;
  };

  ActorState state_of(const Frame& frame, const ActorProgress& progress) const;
  void send_keys(const Frame& frame, UpdateWriter& writer);

  std::map<ActorId, ActorProgress> actors_;
  std::vector<OwedKey> keys_;
  // A receipt clears a key's bit, and the next update takes it off the list.
  std::bitset<kLastKey + 1> unconfirmed_;
  std::bitset<kLastKey + 1> listed_;
  std::size_t key_count_ = 0;
  std::uint64_t acknowledgements_ = 0;
  std::optional<bool> is_extended_;  // Empty until the first receipt.
  std::uint32_t fragmented_ = 0;
  std::vector<Keyed> keyed_;  // Reused from frame to frame.
};

}  // namespace hindsight::prediction::detail
