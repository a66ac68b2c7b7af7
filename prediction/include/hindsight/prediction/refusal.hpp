#pragma once

#include <cstdint>
#include <string_view>

// Define HINDSIGHT_CHECK_PREDICT to have the compiler warn of a predict() whose result is ignored.
#ifdef HINDSIGHT_CHECK_PREDICT
#define HINDSIGHT_PREDICT_RESULT [[nodiscard("start the action only if this succeeds")]]
#else
#define HINDSIGHT_PREDICT_RESULT
#endif

namespace hindsight::prediction {

// Why something was not done. The numbers go over the wire, so only ever append.
enum class Refusal : std::uint8_t {
  none,

  // Activating an ability.
  unknown_actor,    // It was never spawned here, or is gone.
  not_granted,      // The actor does not have the ability.
  not_controlled,   // The actor is not this client's.
  wrong_side,       // The net policy starts it on the other side, and forwarding was not allowed.
  already_active,   // It is instanced per actor, and running.
  cooldown,         // Its cooldown effect is on the actor.
  cost,             // Its cost would take an attribute below the minimum.
  blocked,          // The actor has one of its blocking tags.
  missing_tag,      // The actor lacks one of its required tags.
  ability_check,    // Its own can_activate said no.
  parent_rejected,  // The key that it depends on was rejected.
  too_many,         // Keys in flight, nested windows, or one actor's activations are at their limit.

  // Predicting. Open a window for the first two, leave the next two to the server, and dispel for the last.
  no_key,
  stale_key,
  damage,
  periodic,
  removal,

  // Mistakes in the call.
  ended,          // The activation is over.
  non_instanced,  // The ability has no object, so no tasks, callbacks or messages.
  not_defined,    // The rulebook or the actor has nothing with that id or handle.
  bad_value,      // A number is not finite, or data is malformed or too large.

  immune,  // The target is immune to the effect.
};

std::string_view to_string(Refusal refusal);

// A value, or why there is none.
template <class Value>
struct Result {
  Value value{};
  Refusal refusal = Refusal::none;

  Result(Value done) : value(done) {}
  Result(Refusal reason) : refusal(reason) {}
  explicit operator bool() const { return refusal == Refusal::none; }
};

}  // namespace hindsight::prediction
