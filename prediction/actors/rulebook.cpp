#include <algorithm>
#include <limits>
#include <utility>

#include <hindsight/prediction/rulebook.hpp>

namespace hindsight::prediction {

template <class Id, class Definition>
Id Rulebook::define(Definition definition) {
  auto& list = std::get<std::vector<Definition>>(definitions_);
  const auto known = std::ranges::find(list, definition.name, &Definition::name);
  const std::size_t index = known - list.begin();
  if (index == std::numeric_limits<std::underlying_type_t<Id>>::max()) return Id::none;
  if (known == list.end()) list.emplace_back();
  list[index] = std::move(definition);
  return static_cast<Id>(index + 1);
}

AttributeId Rulebook::attribute(Attribute definition) { return define<AttributeId>(std::move(definition)); }
CueId Rulebook::cue(std::string_view name) { return define<CueId>(Cue{std::string(name)}); }
EffectId Rulebook::effect(Effect definition) { return define<EffectId>(std::move(definition)); }
ActionId Rulebook::action(Action definition) { return define<ActionId>(std::move(definition)); }
AbilityId Rulebook::ability(Ability definition) { return define<AbilityId>(std::move(definition)); }

TargetKindId Rulebook::target_kind(TargetKind definition) {
  return define<TargetKindId>(std::move(definition));
}

TagId Rulebook::tag(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  const TagId parent = dot == std::string_view::npos ? TagId::none : tag(name.substr(0, dot));
  return define<TagId>(Tag{std::string(name), parent});
}

bool Rulebook::matches(TagId tag, TagId query) const {
  while (const Tag* definition = find(tag)) {
    if (tag == query) return true;
    tag = definition->parent;
  }
  return false;
}

}  // namespace hindsight::prediction
