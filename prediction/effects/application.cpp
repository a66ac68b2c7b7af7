#include "prediction/effects/application.hpp"

#include <algorithm>

#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction::detail {
namespace {

double scaled_by(double magnitude, Op op, double value) {
  const bool is_factor = op == Op::multiply || op == Op::divide;
  return is_factor && magnitude != 1 ? 1 + (value - 1) * magnitude : value * magnitude;
}

bool is_add(const Change& change) { return change.op == Op::add; }
bool is_set(const Scaling& scaling) {
  return scaling.per_level != 0 || scaling.attribute != AttributeId::none;
}

// Fills in the amounts and the duration of an application that is not simply its definition.
Refusal scale(const Rulebook& rules, World& world, const Actor& target, const Application& application,
              ActiveEffect& effect) {
  const Effect& definition = *rules.find(effect.effect);
  const Values& values = application.values;
  const std::vector<Change>& modifiers = definition.modifiers;
  if (!values.amounts.empty() && values.amounts.size() != modifiers.size()) return Refusal::bad_value;
  if (values.duration && is_instant(definition)) return Refusal::bad_value;

  bool lacks_actor = false;
  const auto bonus = [&](const Scaling& scaling) {
    const double for_level = scaling.per_level * (values.level.value_or(application.level) - 1);
    if (scaling.attribute == AttributeId::none) return for_level;
    const Actor* whose = scaling.whose == Whose::target ? &target : world.find(effect.instigator);
    lacks_actor = lacks_actor || whose == nullptr;
    return whose != nullptr ? for_level + scaling.per_point * current_value(rules, *whose, scaling.attribute)
                            : 0;
  };
  const bool only_adds = application.is_bare && std::ranges::any_of(modifiers, is_add);
  std::vector<double> amounts;
  bool differs = false;
  for (std::size_t i = 0; i < modifiers.size(); ++i) {
    const Change& change = modifiers[i];
    const double value = (values.amounts.empty() ? change.value : values.amounts[i]) + bonus(change.scaling);
    amounts.push_back(only_adds && !is_add(change) ? value : scaled_by(values.magnitude, change.op, value));
    differs = differs || amounts.back() != amount_of(effect, definition, i);
  }
  if (differs) effect.amounts = std::move(amounts);
  if (!is_instant(definition))
    effect.duration =
        std::max(values.duration.value_or(definition.duration) + bonus(definition.duration_scaling), 0.0);
  return lacks_actor ? Refusal::unknown_actor : Refusal::none;
}

}  // namespace

bool has_scaling(const Effect& effect) {
  return is_set(effect.duration_scaling) || std::ranges::any_of(effect.modifiers, is_set, &Change::scaling);
}

Refusal evaluate(const Rulebook& rules, World& world, const Actor& target, const Application& application,
                 ActiveEffect& effect) {
  const Effect& definition = *rules.find(application.effect);
  const Values& values = application.values;
  effect.effect = application.effect;
  effect.source = application.ability;
  effect.instigator = values.instigator != ActorId::none ? values.instigator : application.actor;
  effect.magnitude = values.magnitude;
  effect.duration = definition.duration;
  effect.place = values.place;
  if (values.magnitude != 1 || values.duration || values.level || !values.amounts.empty() ||
      has_scaling(definition)) {
    if (const Refusal refusal = scale(rules, world, target, application, effect); refusal != Refusal::none)
      return refusal;
  }
  return has_sound_values(effect, definition) ? Refusal::none : Refusal::bad_value;
}

bool is_immune(const Rulebook& rules, const World& world, const Actor& target, const ActiveEffect& effect) {
  const auto keeps_out = [&](const ActiveEffect& active) {
    return std::ranges::any_of(rules.find(active.effect)->immune_to,
                               [&](TagId tag) { return world.gives_tag(effect, tag); });
  };
  return world.has_any_tag(target, rules.find(effect.effect)->blocked_by) ||
         std::ranges::any_of(target.effects, keeps_out);
}

}  // namespace hindsight::prediction::detail
