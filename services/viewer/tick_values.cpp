#include "services/viewer/tick_values.hpp"

#include "replay/ticks/values/difference.hpp"
#include "replay/ticks/values/value.hpp"

namespace hindsight::viewer {

void TickValues::note(replay::Rank rank, const EventBody& body) {
  const auto* step = std::get_if<event::TickSimulated>(&body);
  const auto* confirmation = std::get_if<event::TickConfirmed>(&body);
  if (step == nullptr && (confirmation == nullptr || confirmation->state.empty())) return;
  JsonWriter out(events_.emplace_back());
  out.begin_object().field("rank", rank);
  if (step != nullptr) out.field("input", place_of(step->input)).field("before", place_of(step->before));
  out.field("after", place_of(step != nullptr ? step->after : confirmation->state)).end_object();
}

void TickValues::write(JsonWriter& out) const {
  out.key("ticks").begin_array();
  for (const std::string& event : events_) out.raw(event);
  out.end_array().key("tickValues").begin_array();
  for (const std::string& value : values_) out.raw(value);
  out.end_array();
}

std::size_t TickValues::place_of(std::string_view json) {
  constexpr std::uint64_t kExactInAPage = std::uint64_t{1} << 53U;
  const auto [known, is_new] = places_.try_emplace(replay::ticks::digest_of(json), values_.size());
  if (!is_new) return known->second;
  JsonWriter out(values_.emplace_back());
  out.begin_array();
  for (const replay::ticks::Leaf& leaf : replay::ticks::leaves_of(json))
    out.begin_array().value(leaf.path).value(leaf.text).value(leaf.digest % kExactInAPage).end_array();
  out.end_array();
  return known->second;
}

}  // namespace hindsight::viewer
