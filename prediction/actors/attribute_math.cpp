#include "prediction/actors/attribute_math.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hindsight::prediction::detail {
namespace {

double divided(double value, double divisor) { return divisor == 0 ? value : value / divisor; }

// The server's oldest effect wins, so all sides agree. A prediction is newer than any of those.
std::uint64_t override_rank(const ActiveEffect& effect) {
  return effect.order != 0 ? effect.order : std::numeric_limits<std::uint64_t>::max();
}

}  // namespace

bool has_sound_values(const ActiveEffect& effect, const Effect& definition) {
  if (!effect.amounts.empty() && effect.amounts.size() != definition.modifiers.size()) return false;
  for (std::size_t i = 0; i < definition.modifiers.size(); ++i) {
    if (!std::isfinite(amount_of(effect, definition, i))) return false;
  }
  return std::isfinite(effect.magnitude) && !std::isnan(effect.duration) &&
         is_finite(effect.place.value_or(Vec3{}));
}

double clamped(const Attribute& attribute, double value) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return std::max(std::max(attribute.min, -kLargest), std::min(std::min(attribute.max, kLargest), value));
}

double changed_base(double base, const Change& change) {
  switch (change.op) {
    case Op::add:
      return base + change.value;
    case Op::multiply:
      return base * change.value;
    case Op::divide:
      return divided(base, change.value);
    case Op::override:
      break;
  }
  return change.value;
}

double current_value(const Rulebook& rules, const Actor& actor, AttributeId attribute) {
  const Attribute* definition = rules.find(attribute);
  if (definition == nullptr) return 0;
  double sum = actor.bases[index_of(attribute)];
  double factor = 1;
  double divisor = 1;
  const ActiveEffect* overrider = nullptr;
  double overridden = 0;
  for (const ActiveEffect& active : actor.effects) {
    const Effect& effect = *rules.find(active.effect);
    if (is_periodic(effect)) continue;
    for (std::size_t i = 0; i < effect.modifiers.size(); ++i) {
      if (effect.modifiers[i].attribute != attribute) continue;
      const Op op = effect.modifiers[i].op;
      const double amount = amount_of(active, effect, i);
      if (op == Op::add) sum += amount;
      if (op == Op::multiply) factor += amount - 1;
      if (op == Op::divide) divisor += amount - 1;
      if (op == Op::override && (overrider == nullptr || override_rank(active) < override_rank(*overrider))) {
        overrider = &active;
        overridden = amount;
      }
    }
  }
  return clamped(*definition, overrider != nullptr ? overridden : divided(sum * factor, divisor));
}

}  // namespace hindsight::prediction::detail
