#include "replay/keys/model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace hindsight::replay {

std::string number_text(double value) {
  if (!(std::abs(value) < 1e12)) return fmt::format("{:g}", value);
  return fmt::format("{}", std::round(value * 1e4) / 1e4 + 0.0);  // Adding zero drops the sign of -0.
}

std::string set_text(std::span<const Name> names) {
  std::vector<std::string_view> texts;
  for (const Name name : names) texts.push_back(name.text());
  std::sort(texts.begin(), texts.end());
  std::string text;
  for (const std::string_view each : texts) text += fmt::format("{}{}", text.empty() ? "" : ", ", each);
  return "[" + text + "]";
}

std::string amounts_text(std::span<const Modifier> modifiers) {
  constexpr std::size_t kShown = 4;
  constexpr std::array<std::string_view, 4> kSigns = {"+", "x", "/", "= "};  // In the order of Op.
  std::string text;
  for (const Modifier& each : modifiers.first(std::min(kShown, modifiers.size()))) {
    const bool has_own_sign = each.op == Op::add && each.value < 0;
    text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", each.attribute.text(),
                        has_own_sign ? "" : kSigns.at(static_cast<std::size_t>(each.op)),
                        number_text(each.value));
  }
  return modifiers.size() > kShown ? fmt::format("{} and {} more", text, modifiers.size() - kShown) : text;
}

std::string under_key(Key key, bool server_key) {
  return key == 0 ? std::string() : fmt::format(" under {}key {}", server_key ? "server " : "", key);
}

std::string refusal_text(Name reason, Name blocked_by) {
  if (!blocked_by) return std::string(reason.text());
  if (!reason || reason.text() == "blocked") return fmt::format("blocked by {}", blocked_by.text());
  return fmt::format("{}, blocked by {}", reason.text(), blocked_by.text());
}

std::string harm_of(const SourceModel& model, const SideEffect& stuck) {
  if (stuck.is_action) return fmt::format("{} is running and should have been undone", stuck.name.text());
  const Actor& actor = model.actors().at(stuck.actor);
  for (const Modifier& modifier : stuck.modifiers) {
    const Attribute& attribute = actor.attributes.at(modifier.attribute);
    const double is = attribute.current();
    const double should_be = attribute.current_without(stuck, modifier.attribute);
    if (values_agree(is, should_be)) continue;
    if (attribute.base().recorded) {
      return fmt::format("{} is {} and should be {}", modifier.attribute.text(), number_text(is),
                         number_text(should_be));
    }
    return fmt::format("{} is {} too {}", modifier.attribute.text(), number_text(std::abs(is - should_be)),
                       is < should_be ? "low" : "high");
  }
  for (const Name tag : stuck.tags) {
    const Actor::Tag& holders = actor.tags().at(tag);
    if (holders.effects == 1 && !holders.loose) return fmt::format("{} is set and should not be", tag.text());
  }
  return fmt::format("{} is active and should be gone", stuck.name.text());
}

std::string harm_of(const Absence& stuck) {
  return fmt::format("{} should be back, or removed for good", stuck.effect.name.text());
}

Wait wait_of(const SourceModel& model, const Issue& issue) {
  for (const Request& request : issue.requests) {
    if (!request.is_open()) continue;
    return {request.actor,
            request.sent,
            fmt::format("{} had no verdict", request.ability.text()),
            fmt::format("{} has no verdict and should have one", request.ability.text()),
            {.ability = request.ability}};
  }
  for (const Handle handle : issue.predictions) {
    const SideEffect* live = model.live_prediction(issue, handle);
    if (live == nullptr || live->undo_on == UndoOn::reject) continue;
    return {live->actor, live->applied, fmt::format("{} was still predicted under it", live->name.text()),
            harm_of(model, *live), live->concerns()};
  }
  for (const Stack& stack : issue.stacks) {
    const SideEffect* live = model.side_effects().find(stack.handle);
    if (live == nullptr || live->applied != stack.predicted) continue;
    return {live->actor, live->applied,
            fmt::format("a stack of {} was still predicted under it", live->name.text()),
            fmt::format("the stack of {} should have been answered", live->name.text()), live->concerns()};
  }
  if (const Absence* absence = model.absences().first_under(issue)) {
    return {absence->effect.actor, absence->removed,
            fmt::format("the removal of {} was still predicted under it", absence->effect.name.text()),
            harm_of(*absence), absence->effect.concerns()};
  }
  return {};
}

}  // namespace hindsight::replay
