#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "replay/keys/model/wording.hpp"
#include "replay/state/source_state.hpp"
#include "replay/ticks/progress/progress.hpp"
#include "replay/ticks/values/difference.hpp"

namespace hindsight::replay {

namespace {

struct FieldValue {
  std::string text;
  std::optional<double> number;
};

// By actor and field.
using FieldValues = std::map<std::pair<std::string, std::string>, FieldValue>;

void append_item(FieldValue& field, std::string_view item) {
  field.text.append(field.text.empty() ? "" : ", ").append(item);
}

template <class Visit>
void for_each_listed(const ActorState& actor, Visit visit) {
  for (const std::string& tag : actor.tags) visit("tag", tag, "set");
  for (const SideEffectState& effect : actor.effects) {
    visit("effect", effect.name,
          effect.origin == Origin::predicted ? "predicted" + under_key(effect.key, false) : "active");
  }
  for (const SideEffectState& action : actor.actions)
    visit("action", action.name, "predicted" + under_key(action.key, false));
  for (const ActivationState& running : actor.abilities)
    visit("ability", running.ability, "running" + under_key(running.key, running.server_key));
}

void flatten_actor(FieldValues& fields, const ActorState& actor) {
  for (const AttributeState& attribute : actor.attributes) {
    fields[{actor.name, attribute.name + ".base"}] = {number_text(attribute.base), attribute.base};
    fields[{actor.name, attribute.name + ".current"}] = {number_text(attribute.current), attribute.current};
  }
  for_each_listed(actor, [&](std::string_view kind, const std::string& name, const std::string& value) {
    append_item(fields[{actor.name, fmt::format("{} {}", kind, name)}], value);
  });
}

FieldValues flatten(const SourceState& state) {
  FieldValues fields;
  for (const Key key : state.pending_keys) append_item(fields[{"", "pending keys"}], std::to_string(key));
  for (const SideEffectState& action : state.actions) {
    append_item(fields[{"", "action " + action.name}], "predicted" + under_key(action.key, false));
  }
  for (const ActorState& actor : state.actors) flatten_actor(fields, actor);
  return fields;
}

void compare_timelines(const std::string& field, const TimelineState& left, const TimelineState& right,
                       std::vector<Difference>& found) {
  const auto add_tick = [&](const char* name, std::optional<std::uint64_t> TimelineState::* tick) {
    const auto text = [](auto number) {
      return number ? std::optional(std::to_string(*number)) : std::nullopt;
    };
    if (left.*tick != right.*tick) found.push_back({"", field + name, text(left.*tick), text(right.*tick)});
  };
  add_tick(" tick", &TimelineState::tick);
  add_tick(" confirmed", &TimelineState::confirmed);
  if (!left.tick || !right.tick) return;
  const auto text = [](const std::string& json) { return json.empty() ? std::nullopt : std::optional(json); };
  const ticks::Difference results = ticks::difference_between(left.result, right.result);
  for (const ticks::FieldDifference& each : results.fields) {
    const char* dot = each.path.empty() || each.path.front() == '[' ? "" : ".";
    found.push_back(
        {"", fmt::format("{} result{}{}", field, dot, each.path), text(each.left), text(each.right)});
  }
  if (results.more != 0)
    found.push_back({"", fmt::format("{} result, {} more", field, results.more), "…", "…"});
}

// A client does not name itself, as its server does.
void add_timelines(const SourceState& left, const SourceState& right, std::vector<Difference>& found) {
  std::map<std::string, std::pair<TimelineState, TimelineState>> both;
  const auto label_of = [](const TimelineState& line, const SourceState& other) {
    return ticks::timeline_label(line.name, line.client == other.source ? "" : line.client);
  };
  for (const TimelineState& line : left.timelines) both[label_of(line, right)].first = line;
  for (const TimelineState& line : right.timelines) both[label_of(line, left)].second = line;
  for (const auto& [label, sides] : both)
    compare_timelines("timeline " + label, sides.first, sides.second, found);
}

}  // namespace

std::vector<ListedField> listed_fields(const ActorState& actor) {
  using Field = std::pair<std::string_view, std::string_view>;
  std::map<Field, std::vector<std::string>> items;
  for_each_listed(actor, [&](std::string_view kind, const std::string& name, std::string value) {
    items[{kind, name}].push_back(std::move(value));
  });
  std::map<Field, std::size_t> left_out;
  for (const SideEffectState& effect : actor.effects) left_out[{"effect", effect.name}] += effect.older;
  for (const SideEffectState& action : actor.actions) left_out[{"action", action.name}] += action.older;
  for (const ActivationState& running : actor.abilities)
    left_out[{"ability", running.ability}] += running.older;
  std::vector<ListedField> fields;
  for (const auto& [field, values] : items) {
    const std::size_t first = values.size() - std::min(values.size(), kListedOfOneName);
    const std::size_t older = first + left_out[field];
    FieldValue joined{older == 0 ? "" : fmt::format("{} older", older), {}};
    for (std::size_t each = first; each < values.size(); ++each) append_item(joined, values[each]);
    fields.push_back({field.first, std::string(field.second), std::move(joined.text)});
  }
  return fields;
}

bool attributes_agree(const AttributeState& left, const AttributeState& right) {
  return values_agree(left.base, right.base) && values_agree(left.current, right.current);
}

std::vector<Difference> differences(const SourceState& left, const SourceState& right) {
  std::map<FieldValues::key_type, std::pair<std::optional<FieldValue>, std::optional<FieldValue>>> both;
  for (const auto& [field, value] : flatten(left)) both[field].first = value;
  for (const auto& [field, value] : flatten(right)) both[field].second = value;

  std::vector<Difference> found;
  add_timelines(left, right, found);
  for (const auto& [field, values] : both) {
    const auto& [a, b] = values;
    if (a && b && (a->number && b->number ? values_agree(*a->number, *b->number) : a->text == b->text))
      continue;
    found.push_back({field.first, field.second, a ? std::optional(a->text) : std::nullopt,
                     b ? std::optional(b->text) : std::nullopt});
  }
  return found;
}

}  // namespace hindsight::replay
