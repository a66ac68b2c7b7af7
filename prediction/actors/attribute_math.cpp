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

bool can_scale(const Effect& effect, double magnitude) {
  return std::isfinite(magnitude) && std::ranges::all_of(effect.modifiers, [magnitude](const Change& change) {
           return std::isfinite(scaled(change, magnitude));
         });
}

double clamped(const Attribute& attribute, double value) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return std::max(std::max(attribute.min, -kLargest), std::min(std::min(attribute.max, kLargest), value));
}

double changed_base(double base, const Change& change, double magnitude) {
  switch (change.op) {
    case Op::add:
      return base + scaled(change, magnitude);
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
    for (const Change& change : effect.modifiers) {
      if (change.attribute != attribute) continue;
      if (change.op == Op::add) sum += scaled(change, active.magnitude);
      if (change.op == Op::multiply) factor += change.value - 1;
      if (change.op == Op::divide) divisor += change.value - 1;
      if (change.op == Op::override &&
          (overrider == nullptr || override_rank(active) < override_rank(*overrider))) {
        overrider = &active;
        overridden = change.value;
      }
    }
  }
  return clamped(*definition, overrider != nullptr ? overridden : divided(sum * factor, divisor));
}

}  // namespace hindsight::prediction::detail
