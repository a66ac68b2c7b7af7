#include "test_kit/verifier/rebuilt_actor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/keys/model/wording.hpp"

namespace hindsight::test_kit {

replay::Attribute without_limits(replay::Attribute attribute, double base) {
  attribute.set_base({.value = base}, 0);
  return attribute;
}

RebuiltActor::RebuiltActor(const replay::SourceModel& model, Name actor, const Overshoots& overshoots,
                           Questions& asked, NameSet& matched_tags)
    : model_(model),
      name_(actor),
      actor_(model.find_actor(actor)),
      overshoots_(overshoots),
      asked_(asked),
      matched_tags_(matched_tags) {}

bool RebuiltActor::satisfies(const Invariant& invariant) {
  const bool holds = invariant.holds(*this);
  asked_.was_applied = asked_.was_applied || !lacks_attribute_;
  return holds || lacks_attribute_;
}

std::string RebuiltActor::describe(const Invariant& invariant) {
  is_describing_ = true;
  invariant.holds(*this);
  std::string text;
  for (const std::string& words : answers_) text.append(text.empty() ? "" : ", ").append(words);
  return text;
}

void RebuiltActor::say(std::string words) const {
  if (std::ranges::find(answers_, words) == answers_.end()) answers_.push_back(std::move(words));
}

const std::pair<const Name, replay::Attribute>* RebuiltActor::find(std::string_view attribute) const {
  add_name(asked_.attributes, attribute);
  if (actor_ != nullptr) {
    for (const auto& entry : actor_->attributes) {
      if (entry.first.text() == attribute && entry.second.base().recorded) return &entry;
    }
  }
  lacks_attribute_ = true;
  return nullptr;
}

double RebuiltActor::answer(std::string_view prefix, std::string_view attribute, double value) const {
  if (is_describing_) say(fmt::format("{}{} is {}", prefix, attribute, replay::number_text(value)));
  return value;
}

double RebuiltActor::base(std::string_view attribute) const {
  const auto* found = find(attribute);
  return found != nullptr ? answer("the base of ", attribute, found->second.base().value) : 0;
}

double RebuiltActor::value(std::string_view attribute) const {
  const auto* found = find(attribute);
  return found != nullptr ? answer("", attribute, found->second.current()) : 0;
}

double RebuiltActor::unclamped(std::string_view attribute) const {
  const auto* found = find(attribute);
  if (found == nullptr) return 0;
  const double* overshoot = replay::find_in(overshoots_, found->first);
  const double base = found->second.base().value + (overshoot != nullptr ? *overshoot : 0);
  return answer("unclamped ", attribute, without_limits(found->second, base).current());
}

bool RebuiltActor::has_tag(std::string_view tag) const {
  const auto matches = [tag](const auto& entry) {
    const std::string_view own = entry.first.text();
    return own.starts_with(tag) && (own.size() == tag.size() || own[tag.size()] == '.');
  };
  const bool present = actor_ != nullptr && std::ranges::any_of(actor_->tags(), matches);
  add_name(asked_.tags, tag);
  if (present) add_name(matched_tags_, tag);
  if (is_describing_) say(fmt::format("the tag {} is {}", tag, present ? "present" : "absent"));
  return present;
}

std::size_t RebuiltActor::effects(std::string_view effect) const {
  const auto matches = [effect](const replay::SideEffect* live) {
    return !live->is_action && live->name.text() == effect;
  };
  const std::size_t count = std::ranges::count_if(model_.side_effects().on_actor(name_), matches);
  add_name(asked_.effects, effect);
  if (is_describing_) say(fmt::format("{} of the effect {} active", count, effect));
  return count;
}

std::size_t RebuiltActor::running(std::string_view ability) const {
  std::size_t count = 0;
  for (const replay::ActivationId& id : model_.activations().running_on(name_)) {
    if (id.ability.text() == ability) count += model_.activations().find(id)->running;
  }
  add_name(asked_.abilities, ability);
  if (is_describing_) say(fmt::format("{} of the ability {} running", count, ability));
  return count;
}

}  // namespace hindsight::test_kit
