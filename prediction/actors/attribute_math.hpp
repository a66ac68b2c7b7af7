#pragma once

#include <cstddef>

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

inline bool is_instant(const Effect& effect) { return effect.duration <= 0; }
inline bool is_periodic(const Effect& effect) { return effect.period > 0 && !is_instant(effect); }

inline double scaled(const Change& change, double magnitude) {
  return change.op == Op::add ? change.value * magnitude : change.value;
}

// Returns the index of an attribute's base in Actor::bases.
inline std::size_t index_of(AttributeId attribute) { return static_cast<std::size_t>(attribute) - 1; }
inline AttributeId attribute_at(std::size_t index) { return static_cast<AttributeId>(index + 1); }

// Whether the magnitude, and every modifier scaled by it, is finite.
bool can_scale(const Effect& effect, double magnitude);
// Returns the value brought within the attribute's limits, and made finite.
double clamped(const Attribute& attribute, double value);
// The base after one modifier of an instant effect.
double changed_base(double base, const Change& change, double magnitude);
// The base with the modifiers of every active effect. 0 for an attribute that is not defined.
double current_value(const Rulebook& rules, const Actor& actor, AttributeId attribute);

}  // namespace hindsight::prediction::detail
