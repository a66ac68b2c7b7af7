#include "replay/ticks/progress/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "replay/match/match.hpp"

namespace hindsight::replay::ticks {

std::string_view to_string(Move::Kind kind) {
  constexpr std::array<std::string_view, 4> kTexts = {"advance", "rollback", "replay", "confirmation"};
  return kTexts.at(static_cast<std::size_t>(kind));
}

Move Progress::simulate(const event::TickSimulated& step) {
  const std::size_t place = place_of(step.timeline, step.client);
  last_stepped_[step.timeline] = place;
  TimelineProgress& line = in_current_world(place);
  line.first = std::min(line.first.value_or(step.tick), step.tick);
  line.last = std::max(line.last.value_or(step.tick), step.tick);
  if (!line.newest || step.tick > *line.newest) {
    line.newest = step.tick;
    return {Move::Kind::advance, place, step.tick};
  }
  const bool goes_on = line.replaying == step.tick;
  if (!goes_on) ++line.rollbacks;
  line.replaying = step.tick < *line.newest ? std::optional(step.tick + 1) : std::nullopt;
  const std::uint64_t behind = *line.newest - step.tick;
  // The sum wraps for a rollback over every tick that there can be.
  return {goes_on ? Move::Kind::replay : Move::Kind::rollback, place, step.tick,
          std::max(behind, behind + 1)};
}

Move Progress::confirm(const event::TickConfirmed& confirmation) {
  const auto& [timeline, tick, state, client] = confirmation;
  const std::size_t* known = find_in(places_, NameTuple{timeline, client});
  // A server may acknowledge a shared timeline to each client, or name the client only in its steps.
  if (known == nullptr)
    known = client ? find_in(places_, NameTuple{timeline}) : find_in(last_stepped_, timeline);
  const std::size_t place = known != nullptr ? *known : place_of(timeline, client);
  in_current_world(place).confirmed = tick;
  return {Move::Kind::confirmation, place, tick};
}

std::size_t Progress::place_of(Name timeline, Name client) {
  const auto [entry, is_new] = places_.try_emplace(NameTuple{timeline, client}, timelines_.size());
  if (is_new) timelines_.push_back({timeline, client});
  return entry->second;
}

// A new world may count from 0 again, which is no rollback.
TimelineProgress& Progress::in_current_world(std::size_t place) {
  TimelineProgress& line = timelines_[place];
  if (worlds_ended_.empty()) return line;
  std::uint64_t ended = worlds_ended_[Name()];
  if (line.client) ended += worlds_ended_[line.client];
  if (std::exchange(line.worlds_ended, ended) != ended)
    line.newest = line.confirmed = line.replaying = std::nullopt;
  return line;
}

std::string timeline_label(std::string_view timeline, std::string_view client) {
  if (client.empty() || answers_to(client, timeline)) return std::string(timeline);
  return fmt::format("{}'s {}", client, timeline);
}

}  // namespace hindsight::replay::ticks
