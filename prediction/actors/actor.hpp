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

// Times this close count as equal, so that nothing waits one more frame because of rounding.
inline constexpr double kTimeSlack = 1e-6;

struct Actor;

struct Task {
  TaskId id = TaskId::none;
  std::optional<Slot> slot{};  // Empty if the task is a delay, or waits for an event.
  double due_at = kForever;
  bool consumes = false;  // It empties the slot before it calls `then`.
  Listener then{};
  Step on_due{};      // A delay's next step, or what a listener does when it gets no value.
  double waited = 0;  // For a delay: what Running::waited will be when it fires.
  TagId event = TagId::none;
  EventListener on_event{};

  bool is_delay() const { return !slot && event == TagId::none; }
};

// The other side's end or cancel of an activation that is still running here.
struct OthersEnd {
  double arrived_at = 0;
  double waited = 0;
  bool cancelled = false;
  TaskId newest_task = TaskId::none;  // This side also finishes the tasks up to this one that are nearly due.
};

// An effect that ends with the activation that applied it.
struct BoundEffect {
  ActorId target = ActorId::none;
  Handle handle = Handle::none;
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
  int level = 1;
  GameEvent event{};
  double started_at = 0;
  // The sum of the delays that led to the latest step. It is the same on both sides, whatever their frames.
  double waited = 0;
  std::optional<OthersEnd> others_end{};
  std::vector<BoundEffect> bound{};

  std::optional<SlotValue>& slot(Slot which) { return slots[static_cast<std::size_t>(which)]; }
};

struct Grant {
  AbilityId ability = AbilityId::none;
  std::unique_ptr<Instance> instance{};  // Only if it is instanced per actor. It is made on first use.
  int level = 1;
};

struct RecentCue {
  std::uint64_t version = 0;
  PlayedCue cue{};
  Key key{};
};

// On the server: the version of an actor at which each part of it last changed.
struct PartVersions {
  std::vector<std::uint64_t> bases{};
  std::vector<std::uint64_t> each_effect{};  // When it was applied, in the order of Actor::effects.
  std::uint64_t effects = 0;
  std::uint64_t tags = 0;
  std::uint64_t activities = 0;
};

// An effect that a client has predicted or heard of, whether or not it is among those that the game sees.
struct KnownEffect {
  enum class Showing : std::uint8_t { no, yes, removed_ahead };

  ActiveEffect effect{};         // Its `expires_at` leaves out any predicted refresh.
  double started_at = 0;         // For a prediction and its copy.
  std::uint64_t activation = 0;  // The serial of the activation that it ends with.
  bool own_time = false;         // It expires by this client's clock.
  bool ability_ended = false;
  bool superseded = false;  // The server's state has this prediction's outcome, or no longer has this effect.
  std::uint16_t removed_by = 0;  // The key under which its removal is predicted.
  // What the game and the recording have been told.
  Showing showing = Showing::no;
  std::uint16_t recorded_remover = 0;
  double shown_until = kForever;
};

// A client's predicted removal of all effects with a tag or of one kind. It also takes those that the server
// applies before it hears of it.
struct PendingDispel {
  std::uint16_t key = 0;
  TagId tag = TagId::none;
  EffectId effect = EffectId::none;
};

// What the game's hooks last heard of an actor.
struct Told {
  std::vector<double> values{};
  std::vector<TagId> tags{};  // Sorted, with their parents.
  std::vector<Activity> activities{};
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
  std::vector<Activity> activities{};
  PartVersions versions{};
  Told told{};
  bool is_marked = false;  // It is in World::marked().

  // The rest is for a client.
  std::uint32_t incarnation = 0;
  std::vector<KnownEffect> known{};  // The server's effects, oldest first, and then the predictions.
  std::vector<PendingDispel> dispels{};
  double next_expiry = kForever;  // Among those that expire by this client's clock.
};

}  // namespace hindsight::prediction::detail
