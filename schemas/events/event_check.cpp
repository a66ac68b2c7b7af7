#include "schemas/events/event_check.hpp"

#include "base/text/keyword.hpp"

namespace hindsight {
namespace {

template <class Record>
bool has_field(const Record& record, std::string_view name) {
  bool found = false;
  for_each_field(record, [&](const Field& field, const auto&) { found = found || field.name == name; });
  return found;
}

}  // namespace

EventCheck::EventCheck(const Event& event) {
  std::visit([this](const auto& body) { check_fields(body); }, event.body);
  check_rest(event);
}

// What is unknown is never judged, so it must not come back from a trace as something known.
void EventCheck::check_unknown_parts(const Event& event) {
  if (const auto* unknown = std::get_if<event::Unknown>(&event.body)) {
    if (find_event_type(as_keyword(unknown->type.text())))
      fail("type", "of an unknown event names a known type");
  }
  if (event.extra.size() > limits::kMaxListItems) return fail("extra", "has more than 4096 unknown fields");
  const auto* effect = std::get_if<event::EffectApplied>(&event.body);
  for (const Extra& extra : event.extra) {
    add_bytes("extra", sizeof extra + extra.name.text().size() + extra.json.size());
    const std::string name = as_keyword(extra.name.text());
    const bool common = name == "type" || name == "match" || name == "source" || name == "seq" ||
                        name == "time" || name == "frame";
    if (extra.modifier == 0 ? common || has_field(event.body, name) : has_field(Modifier{}, name)) {
      fail("extra", "holds a known field");
    }
    if (extra.modifier > (effect != nullptr ? effect->modifiers.size() : 0)) {
      fail("extra", "belongs to a modifier that is not there");
    }
  }
}

}  // namespace hindsight
