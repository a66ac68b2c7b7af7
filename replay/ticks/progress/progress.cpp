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
  const std::size_t place = place_of(finder_.of_step(step.timeline, step.client));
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
  const std::size_t place = place_of(finder_.of_confirmation(confirmation.timeline, confirmation.client));
  in_current_world(place).confirmed = confirmation.tick;
  return {Move::Kind::confirmation, place, confirmation.tick};
}

std::size_t Progress::place_of(const NameTuple& names) {
  const auto [entry, is_new] = places_.try_emplace(names, timelines_.size());
  if (is_new) timelines_.push_back({names.first, names.second});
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
