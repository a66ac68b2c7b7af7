#include "replay/input/unreal/transcript.hpp"

#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay::unreal {
namespace {

bool is_on_console(const EngineLine& line) {
  return !line.verbosity.empty() && !line.verbosity.ends_with("Verbose");
}

}  // namespace

void Transcript::take(const EngineLine& line, std::uint64_t number) {
  const bool went_back = clock.follow(line.stamp);
  const LinePlace place{number, clock.now()};
  if (went_back && clock_went_back_at == 0) clock_went_back_at = number;
  if (went_back) end_world("the clock started again", place);
  if (const Landmark* landmark = find_landmark(line)) {
    sides.add(landmark->side);
    // The time between two runs of the engine is no time that a key has waited.
    const LinePlace end = landmark->starts_process && is_playing() ? plays.back().last_line : place;
    if (!landmark->world_end.empty()) end_world(landmark->world_end, end);
    has_connected_ = has_connected_ || landmark->connects;
  }
  const bool may_be_copy = (is_on_console(line) ? console_copies_ : other_copies_).take(line);
  if (line.is_about_abilities()) take_message(line, place, may_be_copy);
  if (!is_playing()) return;
  plays.back().last_line = place;
  plays.back().has_client = has_connected_;
}

void Transcript::drop_copies() {
  const auto is_copy = [this](const AbilityLine& line) {
    return line.may_be_copy &&
           (other_copies_.are_the_rule() || (line.on_console && console_copies_.are_the_rule()));
  };
  for (Play& play : plays) copies_dropped += std::erase_if(play.lines, is_copy);
  std::erase_if(plays, [](const Play& play) { return play.lines.empty(); });
}

// One change of map prints several such lines, and only the first finds a play to end.
void Transcript::end_world(std::string_view reason, LinePlace place) {
  if (!is_playing()) return;
  plays.back().end_reason = reason;
  plays.back().end = place;
  has_connected_ = false;
}

void Transcript::take_message(const EngineLine& line, LinePlace place, bool may_be_copy) {
  is_verbose = is_verbose || (line.category == "LogAbilitySystem" && line.verbosity.ends_with("Verbose"));
  const std::optional<Message> said = read_message(line.message);
  if (!said) return;
  sides.add(said->only_side);
  has_connected_ = has_connected_ || said->only_side == Role::client;
  // A client prints the empty key for each slot as it joins.
  if (said->key == 0 && (said->kind == Kind::caught_up || said->kind == Kind::acknowledged)) return;

  const auto intern = [this](std::string_view text) {
    return names_->intern(repair_utf8(text, limits::kMaxNameBytes));
  };
  if (!is_playing()) plays.emplace_back();
  plays.back().lines.push_back({.place = place,
                                .verbose_by_now = is_verbose,
                                .may_be_copy = may_be_copy,
                                .on_console = is_on_console(line),
                                .kind = said->kind,
                                .owner = intern(said->owner),
                                .handle = intern(said->handle),
                                .ability = intern(said->ability),
                                .detail = intern(said->detail),
                                .text = said->kind == Kind::warning ? intern(line.message) : Name(),
                                .key = said->key,
                                .base = said->base,
                                .server_key = said->server_key,
                                .cancelled = said->cancelled,
                                .only_side = said->only_side,
                                .side = said->only_side.value_or(said->likely_side)});
  ++ability_lines;
}

}  // namespace hindsight::replay::unreal
