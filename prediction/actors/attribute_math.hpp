#pragma once

#include <cstddef>

#include "prediction/actors/actor.hpp"

namespace hindsight::prediction::detail {

inline bool is_instant(const Effect& effect) { return effect.duration <= 0; }
inline bool is_periodic(const Effect& effect) { return effect.period > 0 && !is_instant(effect); }

// Returns the value that one of the definition's modifiers has in this application.
inline double amount_of(const ActiveEffect& effect, const Effect& definition, std::size_t modifier) {
  if (!effect.amounts.empty()) return effect.amounts[modifier];
  const Change& change = definition.modifiers[modifier];
  return change.op == Op::add ? change.value * effect.magnitude : change.value;
}

// Returns the index of an attribute's base in Actor::bases.
inline std::size_t index_of(AttributeId attribute) { return static_cast<std::size_t>(attribute) - 1; }
inline AttributeId attribute_at(std::size_t index) { return static_cast<AttributeId>(index + 1); }

// Whether the application has a value for each modifier, and all of its numbers are fit to compute with.
bool has_sound_values(const ActiveEffect& effect, const Effect& definition);
// Returns the value brought within the attribute's limits, and made finite.
double clamped(const Attribute& attribute, double value);
// The base after one modifier of an instant effect.
double changed_base(double base, const Change& change);
// The base with the modifiers of every active effect. 0 for an attribute that is not defined.
double current_value(const Rulebook& rules, const Actor& actor, AttributeId attribute);

}  // namespace hindsight::prediction::detail
