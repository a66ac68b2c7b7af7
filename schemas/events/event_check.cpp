#include "schemas/events/event_check.hpp"

#include "base/text/keyword.hpp"

namespace hindsight {
namespace {

template <class Record>
bool has_original_field(const Record& record, std::string_view name) {
  bool found = false;
  for_each_field(record, [&](const Field& field, const auto&) {
    found = found || (!field.added && field.name == name);
  });
  return found;
}

}  // namespace

EventCheck::EventCheck(const Event& event) {
  std::visit([this](const auto& body) { check_fields(body); }, event.body);
  check_rest(event);
}

// What is unknown is never judged, so it must not come back from a trace as something known. What was
// added after the first release is exempt, since a log of that release may hold it as unknown.
void EventCheck::check_unknown_parts(const Event& event) {
  if (const auto* unknown = std::get_if<event::Unknown>(&event.body)) {
    const std::optional<std::size_t> known = find_event_type(as_keyword(unknown->type.text()));
    if (known && !kEventClasses[*known].added) fail("type", "of an unknown event names a known type");
  }
  if (event.extra.size() > limits::kMaxListItems) return fail("extra", "has more than 4096 unknown fields");
  const auto* effect = std::get_if<event::EffectApplied>(&event.body);
  for (const Extra& extra : event.extra) {
    add_bytes("extra", sizeof extra + extra.name.text().size() + extra.json.size());
    const std::string name = as_keyword(extra.name.text());
    const bool common = name == "type" || name == "match" || name == "source" || name == "seq" ||
                        name == "time" || name == "frame";
    if (extra.modifier == 0 ? common || has_original_field(event.body, name)
                            : has_original_field(Modifier{}, name)) {
      fail("extra", "holds a known field");
    }
    if (extra.modifier > (effect != nullptr ? effect->modifiers.size() : 0)) {
      fail("extra", "belongs to a modifier that is not there");
    }
  }
}

}  // namespace hindsight
