#include "replay/export/event_filter.hpp"

#include <algorithm>
#include <variant>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

EventTerms terms_of(const SourceWalk& walk, const Event& event, Name ability_of_key) {
  const auto number_of = [](KeyId id) { return id ? id.number() : Key{0}; };
  EventTerms terms{type_name(event.body),
                   {number_of(walk.key()), number_of(walk.window_key())},
                   ability_of_key,
                   walk.actor()};
  std::visit(
      [&](const auto& body) {
        if constexpr (requires { body.ability; }) terms.ability = body.ability ? body.ability : terms.ability;
      },
      event.body);
  return terms;
}

bool needs_replay(const ExportFilter& filter) {
  return !filter.keys.empty() || !filter.actors.empty() || !filter.abilities.empty();
}

bool passes(const ExportFilter& filter, const Event& event) {
  return filter_allows(filter.types, type_name(event.body));
}

bool passes(const ExportFilter& filter, const SourceWalk& walk, const Event& event, Name ability_of_key) {
  if (!needs_replay(filter)) return passes(filter, event);
  if (const SourceStatus& status = walk.model().status(); !status.past_limit.empty()) {
    throw Error("source {} {}, so it cannot be filtered by key or actor, nor by ability",
                in_quotes(walk.model().name().text()), status.shortfall());
  }
  const EventTerms terms = terms_of(walk, event, ability_of_key);
  return filter_allows(filter.types, terms.type) && filter_allows(filter.actors, terms.actor.text()) &&
         filter_allows(filter.abilities, terms.ability.text()) &&
         std::ranges::any_of(terms.keys, [&](Key key) { return filter_allows(filter.keys, key); });
}

}  // namespace hindsight::replay
