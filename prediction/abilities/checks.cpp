#include "prediction/abilities/checks.hpp"

#include <algorithm>

#include "prediction/abilities/side.hpp"
#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction::detail {
namespace {

// `amount` gives the value of the cost's modifier at an index.
template <class Amount>
Refusal check_cost(const Rulebook& rules, const Actor& actor, const Effect& cost, Amount amount) {
  const bool can_afford = std::ranges::all_of(cost.modifiers, [&](const Change& change) {
    const Attribute* attribute = rules.find(change.attribute);
    if (attribute == nullptr || change.op != Op::add) return true;
    double left = current_value(rules, actor, change.attribute);
    for (std::size_t i = 0; i < cost.modifiers.size(); ++i) {
      const Change& part = cost.modifiers[i];
      if (part.attribute == change.attribute && part.op == Op::add) left += amount(i);
    }
    return left >= attribute->min;
  });
  return can_afford ? Refusal::none : Refusal::cost;
}

Check check_tags(const World& world, const Actor& actor, const Ability& ability) {
  for (const TagId tag : ability.blocked_by) {
    if (!world.has_tag(actor, tag)) continue;
    const auto giver = std::ranges::find_if(
        actor.effects, [&](const ActiveEffect& effect) { return world.gives_tag(effect, tag); });
    return {Refusal::blocked, giver != actor.effects.end() ? giver->source : AbilityId::none};
  }
  for (const TagId tag : ability.required) {
    if (!world.has_tag(actor, tag)) return {Refusal::missing_tag};
  }
  return {};
}

}  // namespace

Grant* find_grant(Actor& actor, AbilityId ability) {
  const auto found = std::ranges::find(actor.grants, ability, &Grant::ability);
  return found != actor.grants.end() ? &*found : nullptr;
}

Refusal check_payment(Side& side, const Actor& actor, AbilityId ability, int level) {
  const Ability& definition = *side.rules.find(ability);
  if (std::ranges::find(actor.effects, definition.cooldown, &ActiveEffect::effect) != actor.effects.end()) {
    return Refusal::cooldown;
  }
  const Effect* cost = side.rules.find(definition.cost);
  if (cost == nullptr) return Refusal::none;
  if (!definition.cost_values && !has_scaling(*cost))
    return check_cost(side.rules, actor, *cost, [cost](std::size_t i) { return cost->modifiers[i].value; });
  const Values values = definition.cost_values ? definition.cost_values(side.peer, actor.id) : Values();
  ActiveEffect payment;
  const Refusal refusal =
      evaluate(side.rules, side.world, actor, {definition.cost, values, ability, actor.id, level}, payment);
  if (refusal != Refusal::none) return refusal;
  return check_cost(side.rules, actor, *cost, [&](std::size_t i) { return amount_of(payment, *cost, i); });
}

Check check_activation(Side& side, Actor& actor, AbilityId ability) {
  const Grant* grant = find_grant(actor, ability);
  if (grant == nullptr) return {Refusal::not_granted};
  const Ability& definition = *side.rules.find(ability);
  if (definition.instancing == Instancing::per_actor && count_running(actor, ability) != 0) {
    return {Refusal::already_active};
  }
  if (actor.running.size() >= kMaxActivations) return {Refusal::too_many};
  if (const Refusal refusal = check_payment(side, actor, ability, grant->level); refusal != Refusal::none) {
    return {refusal};
  }
  if (const Check check = check_tags(side.world, actor, definition); check.refusal != Refusal::none)
    return check;
  if (definition.can_activate && !definition.can_activate(side.peer, actor.id))
    return {Refusal::ability_check};
  // The ability's check is the game's code, which may have revoked the ability.
  return {find_grant(actor, ability) != nullptr ? Refusal::none : Refusal::not_granted};
}

}  // namespace hindsight::prediction::detail
