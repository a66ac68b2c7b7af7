#include <charconv>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/explain/clock_alignment.hpp"
#include "replay/match/source_choice.hpp"
#include "replay/print/state_output.hpp"
#include "replay/state/state_lookup.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

namespace {

struct StateArguments {
  InputFlags input;
  std::string source;
  std::vector<std::string> actors;
  replay::Point point;
  std::optional<std::string> diff;
  std::string format;
  bool no_cache = false;
};

replay::SourceState look_up(const replay::Match& match, std::size_t source, const replay::Point& point,
                            bool no_cache) {
  replay::StateLookup states(
      match, source, {.file = no_cache ? std::nullopt : replay::snapshot_file_for(match.identity(source))});
  replay::SourceState state = states.state_at(point);
  if (point.seq && state.seq != *point.seq) {
    throw Error("{} has no event #{}{}", in_quotes(state.source), *point.seq,
                state.seq != 0 ? fmt::format("; the nearest before it is #{}", state.seq) : "");
  }
  if (state.seq == 0) throw Error("{} has no event as early as that", in_quotes(state.source));
  return state;
}

std::optional<Seq> as_seq(std::string_view text) {
  Seq seq = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seq);
  return error == std::errc() && end == text.end() ? std::optional(seq) : std::nullopt;
}

// --diff is SEQ, SOURCE or SOURCE@SEQ.
replay::SourceState other_state(const StateArguments& arguments, const replay::Match& match,
                                std::size_t source, const replay::SourceState& state) {
  const std::string_view diff = *arguments.diff;
  if (const auto seq = as_seq(diff)) return look_up(match, source, {.seq = seq}, arguments.no_cache);

  const std::size_t at = diff.rfind('@');
  replay::Point point{.seq = at == std::string_view::npos ? std::nullopt : as_seq(diff.substr(at + 1))};
  const std::size_t other = replay::choose_source(match, point.seq ? diff.substr(0, at) : diff);
  if (other == source && !point.seq) return look_up(match, source, {}, arguments.no_cache);
  if (!point.seq && !arguments.point.is_end()) {
    const auto clocks = replay::align_clocks(match, replay::find_exchanges(match));
    const replay::Instant asked{state.seq, state.frame, arguments.point.time.value_or(state.time)};
    point = replay::point_at(clocks[source].time_of(asked) - clocks[other].offset, clocks[other].timebase);
    // Where events stand for time, the other source may have ended by then.
    if (point.seq && match.read_from(other, *point.seq)->next() == nullptr) point = {};
  }
  return look_up(match, other, point, arguments.no_cache);
}

}  // namespace

void add_state(Command& program) {
  Command command = program.subcommand("state", "Show a source's rebuilt state after any event",
                                       "hindsight state bug.jsonl --source alice --at 6 --diff server");
  auto& arguments = command.arguments<StateArguments>();
  arguments.input.add_to(command);
  command.option("--source", &arguments.source, "NAME", "Whose state").required();
  command.option("--actor", &arguments.actors, "NAME", "Only this actor; repeat it for more");
  add_point_flags(command, arguments.point, "The state after");
  command.option("--diff", &arguments.diff, "SEQ|SOURCE[@SEQ]",
                 "Compare with another event, or with another source at the same moment or at an event");
  add_text_or_json_flag(command, arguments.format);
  command.flag("--no-cache", &arguments.no_cache, "Neither read nor write the cache of snapshots");
  command.run([&arguments] {
    const replay::Recording recording = arguments.input.open();
    const replay::SourcePlace place = replay::choose_source(recording, arguments.source);
    const auto match = recording.open(place.match);
    replay::SourceState state = look_up(*match, place.source, arguments.point, arguments.no_cache);
    const bool json = arguments.format == "json";
    if (arguments.diff) {
      replay::SourceState other = other_state(arguments, *match, place.source, state);
      replay::keep_actors({&state, &other}, arguments.actors);
      print(json ? replay::difference_json(state, other) : replay::difference_text(state, other));
    } else {
      replay::keep_actors({&state}, arguments.actors);
      print(json ? replay::state_json(state) : replay::state_text(state));
    }
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
