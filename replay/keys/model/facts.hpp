#pragma once

#include <cstdint>

#include <hindsight/events.hpp>

#include "replay/check/rule_set.hpp"
#include "replay/check/source_stream.hpp"
#include "replay/keys/model/activations.hpp"
#include "replay/keys/model/actors.hpp"
#include "replay/keys/model/issue.hpp"
#include "replay/keys/model/side_effect.hpp"

// What the model learns from an event, with the records concerned already looked up. Rules are written
// against these. A fact's references are valid only during the call that hands it over.
namespace hindsight::replay::fact {

// The number of `previous` is about to be issued again.
struct Reissued {
  const Issue& previous;
};

struct BeganWaiting {
  const Issue& issue;
};

// A newer key got a verdict or caught up, for the first time, while this one was waiting.
struct Overtaken {
  const Issue& issue;
};

// The key just caught up, or was just rejected.
struct Resolved {
  const Issue& issue;
};

// Handed over before the sweep takes effect.
struct Swept {
  const Issue& issue;
  SweepOutcome outcome{};
};

// A waiting key is about to lose its world, or an actor that it waits on.
struct Orphaned {
  const Issue& issue;
};

// A key that may get a late answer has had more than its share, so one of them was for the world before.
struct AnsweredLate {
  const Issue& issue;
};

// A verdict on a client key arrived. `request` is as it was before, and null if there was none.
struct Verdict {
  Key key = 0;
  Name ability{};
  bool accepted = false;
  const Issue* issue = nullptr;
  const Request* request = nullptr;

  bool is_first_answer() const { return request != nullptr && request->answered == 0; }
};

// `issue` is null if the prediction has no client key.
struct Predicted {
  const SideEffect& prediction;
  const Issue* issue = nullptr;
  const event::EffectApplied* effect = nullptr;  // Null for an action.
};

// A prediction under a key that was already resolved. No Predicted follows.
struct PredictedStale {
  const SideEffect& prediction;
  const Issue& issue;
};

// The client predicted a removal under a key, which may already be resolved. `effect` is as it was when it
// left the state, and null if nothing has the handle. No Removed tells of this, or of the end of the absence.
struct RemovalPredicted {
  Handle handle = 0;
  const SideEffect* effect = nullptr;
  const Issue& issue;
};

// A predicted effect came back from an absence, and is bound again to its key. No Predicted tells of this.
struct Restored {
  const Issue& issue;
};

// An effect or action is about to leave the state. `target` is null if nothing in the state has the handle,
// and `issue` if it is not a prediction that is bound to a key.
struct Removed {
  Handle handle = 0;
  RemovalCause cause{};
  const SideEffect* target = nullptr;
  const Issue* issue = nullptr;
};

// `ability` is as it was before.
struct Started {
  const event::AbilityStarted& event;
  const Ability& ability;
};

// `activation` is null if it was not running. `id` has what its start gave and the event left out.
struct Ended {
  const event::AbilityEnded& event;
  ActivationId id;
  const Ability& ability;
  const Activation* activation = nullptr;
};

// A running activation is about to go with its actor, its world or its client, without having ended.
struct Interrupted {
  ActivationId id;
  const Activation& activation;
};

// The last effect that listed a cue has left the actor.
struct CueUnlisted {
  Name actor{};
  Name cue{};
  const CueState& state;
};

enum class SlotUse : std::uint8_t { received, awaited, delivered, abandoned, consumed };

// `slot` is as it was before.
struct SlotUsed {
  SlotUse use{};
  ActivationId id;
  const Activation& activation;
  const Slot& slot;
};

using All = List<Gap, FrameEnded, TimePassed, Reissued, BeganWaiting, Overtaken, Resolved, Swept, Orphaned,
                 AnsweredLate, Verdict, Predicted, PredictedStale, RemovalPredicted, Restored, Removed,
                 Started, Ended, Interrupted, CueUnlisted, SlotUsed>;

// Takes the facts of one source. This base ignores them all.
using Observer = ObserverOf<All>;

}  // namespace hindsight::replay::fact
