#include "prediction/effects/change_hooks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction::detail {
namespace {

void tell_attributes(const Rulebook& rules, const Hooks& hooks, Actor& actor) {
  if (actor.version == 0) return;
  const bool is_new = actor.told.values.empty();
  actor.told.values.resize(actor.bases.size());
  for (std::size_t i = 0; actor.alive && i < actor.bases.size(); ++i) {
    const double value = current_value(rules, actor, attribute_at(i));
    // The server's state may sum the same numbers as a prediction did in another order.
    constexpr double kRounding = 1e-12;
    if (!is_new && std::abs(value - actor.told.values[i]) <= kRounding * std::abs(value)) continue;
    hooks.on_attribute(actor.id, attribute_at(i), std::exchange(actor.told.values[i], value), value);
  }
}

std::vector<TagId> tags_with_parents(const Rulebook& rules, const Actor& actor) {
  std::vector<TagId> tags;
  const auto add = [&](TagId tag) {
    for (; rules.find(tag) != nullptr; tag = rules.find(tag)->parent) tags.push_back(tag);
  };
  std::ranges::for_each(actor.loose_tags, add);
  for (const ActiveEffect& effect : actor.effects)
    std::ranges::for_each(rules.find(effect.effect)->tags, add);
  std::ranges::sort(tags);
  tags.erase(std::ranges::unique(tags).begin(), tags.end());
  return tags;
}

// Calls `tell` for what has gone from `told`, and then for what is new in it.
template <class Item, class Identity, class Tell>
void tell_difference(std::vector<Item>& told, std::vector<Item> present, Identity identity, Tell tell) {
  const auto lacks = [&](const std::vector<Item>& items, const Item& item) {
    return std::ranges::find(items, std::invoke(identity, item), identity) == items.end();
  };
  const std::vector<Item> before = std::exchange(told, std::move(present));
  for (const Item& item : before) {
    if (lacks(told, item)) tell(item, false);
  }
  for (const Item& item : told) {
    if (lacks(before, item)) tell(item, true);
  }
}

}  // namespace

void call_change_hooks(const Rulebook& rules, const Hooks& hooks, Actor& actor, bool with_activities) {
  if (hooks.on_attribute) tell_attributes(rules, hooks, actor);
  if (hooks.on_tag) {
    tell_difference(actor.told.tags, tags_with_parents(rules, actor), std::identity(),
                    [&](TagId tag, bool present) { hooks.on_tag(actor.id, tag, present); });
  }
  if (hooks.on_activity && with_activities) {
    tell_difference(
        actor.told.activities, actor.activities, &Activity::id,
        [&](const Activity& activity, bool going) { hooks.on_activity(actor.id, activity, going); });
  }
}

}  // namespace hindsight::prediction::detail
