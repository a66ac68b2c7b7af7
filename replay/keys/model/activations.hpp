#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/keys/model/issue.hpp"

namespace hindsight::replay {

// One ability of one actor.
struct Ability {
  Seq granted = 0;  // The next three are set only if this is.
  NetPolicy net_policy{};
  Instancing instancing{};
  Name owner{};

  std::uint64_t running = 0;
  Seq last_started = 0;
  Name last_client{};
  Key last_key = 0;
  Key last_ended_key = 0;
  Seq last_ended = 0;
  std::uint64_t last_end_number = 0;  // How many of the source's activations had ended by then.

  // The client and key of each of its activations that is running.
  SmallVector<std::pair<Name, Key>, 1> runs;

  bool is(Instancing kind) const { return granted != 0 && instancing == kind; }
};

// Where the server keeps an activation's target data, or one of its signals.
struct Slot {
  Name name{};  // Absent for "target".
  std::uint32_t listeners = 0;
  std::uint32_t owed = 0;  // Tasks that were listening when the value arrived, and have yet to get it.
  bool undelivered = false;
  Seq received = 0;
  Seq awaited = 0;
  Seq delivered = 0;
};

struct ActivationId {
  Name actor{};
  Name ability{};
  Name client{};
  Key key = 0;

  NameTuple tuple() const { return {actor, ability, client, key}; }
};

// An activation that is running, or that data has come for.
struct Activation {
  std::uint64_t running = 0;  // Activations with no key can share a record.
  Seq started = 0;
  bool server_key = false;
  KeyId key_id{};
  std::size_t place_in_runs = 0;  // In Ability::runs, while it is running.
  KeyIndex touched = 0;           // The client's newest key when data last came.
  SmallVector<Slot, 1> slots;
};

// The abilities of a source's actors, and their activations.
class Activations {
 public:
  // An ability that is neither granted nor running is kept until this many more activations have ended, so
  // that a finding can cite its end.
  static constexpr std::uint64_t kEndsRemembered = 8192;

  const Ability* find_ability(Name actor, Name ability) const {
    return find_in(abilities_, NameTuple{actor, ability});
  }
  // Adds it if it is new. Others may then be forgotten, as kEndsRemembered says.
  Ability& ability(Name actor, Name ability);
  const Activation* find(const ActivationId& id) const { return find_in(activations_, id.tuple()); }
  const TupleMap<Activation>& all() const { return activations_; }

  // An event may leave out the client or the key that its start gave. This fills them in where it can, and
  // returns null if no such activation is running.
  Activation* find_running(ActivationId& id);

  // `ability` must be the one that `id` names. end() needs a running activation, and drops its record unless
  // another that has no key shares it.
  Activation& start(const ActivationId& id, Ability& ability, Seq seq);
  void end(const ActivationId& id, Ability& ability, Seq seq);

  // The record for data that came while the activation was not running. `clocks` are the server's, by client.
  Activation& hold(const ActivationId& id, const NameMap<KeyClock>& clocks);
  // Forgets such data once it is so old that its number may mean another activation.
  void expire(const ActivationId& id, const NameMap<KeyClock>& clocks);

  // The running activations of an actor, of a client, or of all, in no order.
  std::vector<ActivationId> running_on(Name actor) const;
  std::vector<ActivationId> running_for(std::optional<Name> client) const;
  // None of the actor's activations may be running.
  void forget_actor(Name actor);

 private:
  void forget_idle_abilities();

  NameMap<SmallVector<Name, 4>> abilities_of_;  // By actor.
  TupleMap<Ability> abilities_;
  TupleMap<Activation> activations_;
  Purge purge_;
  Purge abilities_purge_;
  std::uint64_t ends_ = 0;
};

// Adds the slot if it is new. Throws PastLimit if there are too many.
Slot& slot_of(Activation& activation, Name name);

}  // namespace hindsight::replay
