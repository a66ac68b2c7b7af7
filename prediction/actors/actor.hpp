#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hindsight/prediction/peer.hpp>

// The runtime's plain records.

#include "prediction/actors/slot_value.hpp"

namespace hindsight::prediction::detail {

struct Actor;

struct Task {
  TaskId id = TaskId::none;
  std::optional<Slot> slot{};  // Empty if the task is a delay.
  double due_at = kForever;
  bool consumes = false;  // It empties the slot before it calls `then`.
  Listener then{};
  Step on_due{};  // A delay's next step, or what a listener does when it gets no value.
};

// One activation on one side, with its entry in the cache of target data. Records are recycled.
struct Running {
  std::uint64_t serial = 0;
  bool active = false;
  Actor* actor = nullptr;
  AbilityId ability = AbilityId::none;
  const Ability* definition = nullptr;
  Key key{};
  Instance* instance = nullptr;
  std::unique_ptr<Instance> own_instance{};  // Only if the ability is instanced per execution.
  std::vector<Task> tasks{};
  std::array<std::optional<SlotValue>, kSlots> slots{};

  std::optional<SlotValue>& slot(Slot which) { return slots[static_cast<std::size_t>(which)]; }
};

struct Grant {
  AbilityId ability = AbilityId::none;
  std::unique_ptr<Instance> instance{};  // Only if it is instanced per actor. It is made on first use.
};

struct RecentCue {
  std::uint64_t version = 0;
  CueId cue = CueId::none;
  Key key{};
};

struct Actor {
  ActorId id = ActorId::none;
  std::string name{};
  Name label{};                     // `name`, interned in the sink.
  ClientId owner = ClientId::none;  // Known only to the server.
  bool controlled = false;          // The actor's input comes from this side.
  bool alive = true;
  // The server raises the version at each change. A client holds the version of the newest state it has.
  std::uint64_t version = 0;
  std::vector<double> bases{};
  std::vector<TagId> loose_tags{};
  std::vector<ActiveEffect> effects{};   // Oldest first.
  std::vector<RecentCue> recent_cues{};  // Executed on the server, and kept to replicate.
  std::vector<Grant> grants{};
  std::vector<std::unique_ptr<Running>> running{};
};

}  // namespace hindsight::prediction::detail
