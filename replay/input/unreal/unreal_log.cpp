#include "replay/input/unreal/unreal_log.hpp"

#include <algorithm>

#include "base/text/utf8.hpp"
#include "replay/input/files/unusable_file.hpp"
#include "replay/input/unreal/call_order.hpp"
#include "replay/input/unreal/play_events.hpp"
#include "replay/input/unreal/requests.hpp"
#include "replay/input/unreal/scan.hpp"
#include "replay/input/unreal/sides.hpp"
#include "replay/input/unreal/wrapping.hpp"
#include "replay/input/unreal/writers.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay {
namespace unreal {
namespace {

constexpr const char* kVerbosityAdvice =
    R"(start the game with -LogCmds="LogAbilitySystem Verbose, LogPredictionKey Verbose", and add )"
    "-FullStdOutLogOutput if the log is its standard output";

// A log's ability lines are all held in memory, and a small compressed file can unfold to any number.
constexpr std::size_t kMaxAbilityLines = 10'000'000;

std::vector<Transcript> read_transcripts(TextReader& text, LogLayout layout, Names& names) {
  Writers writers(names);
  Unwrapper unwrapper;
  bool has_engine_lines = false;
  while (const std::optional<std::string_view> collected =
             layout == LogLayout::lines ? text.next_line(true) : text.next_object()) {
    const UnwrappedLine unwrapped = unwrapper.unwrap(*collected);
    for (std::string_view rest = unwrapped.text; !rest.empty(); rest = after(rest, "\n")) {
      std::optional<EngineLine> line = split_line(before(rest, "\n"));
      if (!line) continue;
      has_engine_lines = true;
      if (!line->stamp.collector_time) line->stamp.collector_time = unwrapped.time;
      writers.take(*line, text.line_number(),
                   writer_named_by(unwrapped.wrapping) + writer_named_by(line->wrapping));
    }
    if (writers.ability_lines() > kMaxAbilityLines) {
      throw Error("{}:{}: the log has more than {} ability lines, which is the limit; split it", text.name(),
                  text.line_number(), kMaxAbilityLines);
    }
  }
  if (!has_engine_lines) throw UnrelatedFile("{} is not a trace or an Unreal log", text.name());
  return writers.finish();
}

// Leaves only the lines that become events, each with its side and in the order in which it happened.
void interpret(Transcript& transcript, std::optional<Role> forced_side) {
  transcript.drop_copies();
  for (Play& play : transcript.plays) assign_sides(play, transcript.sides, forced_side);
  match_requests_to_verdicts(transcript.plays);
  for (Play& play : transcript.plays) {
    restore_call_order(play);
    std::erase_if(play.lines, [forced_side](const AbilityLine& line) {
      return line.is_repeat || line.side != forced_side.value_or(line.side);
    });
  }
  std::erase_if(transcript.plays, [](const Play& play) { return play.lines.empty(); });
}

template <class Test>
std::size_t count_lines(const std::vector<Transcript>& transcripts, Test test) {
  std::size_t count = 0;
  for (const Transcript& transcript : transcripts) {
    for (const Play& play : transcript.plays) count += std::ranges::count_if(play.lines, test);
  }
  return count;
}

void tell_of_limits(const std::vector<Transcript>& transcripts, const std::string& name,
                    const InputOptions& options) {
  if (transcripts.size() > 1)
    options.note(
        fmt::format("{} mixes the lines of {} processes, which are read apart", name, transcripts.size()));
  std::size_t copies = 0;
  for (const Transcript& transcript : transcripts) copies += transcript.copies_dropped;
  if (copies != 0)
    options.note(fmt::format("{} has its lines twice, so the copies of ability lines ({}) are left out", name,
                             copies));
  if (!std::ranges::all_of(transcripts, &Transcript::is_verbose)) {
    const auto count_of = [&transcripts](Kind kind) {
      return count_lines(transcripts, [kind](const AbilityLine& line) { return line.kind == kind; });
    };
    options.warn(fmt::format(
        "{} {} no Verbose ability lines, so it shows refusals ({}) and the engine's warnings ({}), but not "
        "whether each request was answered; for that, {}",
        name, transcripts.size() > 1 ? "holds a process with" : "has",
        std::max(count_of(Kind::refused), count_of(Kind::rejected)), count_of(Kind::warning),
        kVerbosityAdvice));
  }
  for (const Transcript& transcript : transcripts) {
    if (transcript.clock_went_back_at == 0) continue;
    options.warn(
        fmt::format("{}:{}: the time goes back, which is read as a restart of the game; if the log has its "
                    "newest line first, reverse it",
                    name, transcript.clock_went_back_at));
  }
  if (const std::size_t guesses = count_lines(transcripts, &AbilityLine::side_is_guess); guesses != 0) {
    options.warn(
        fmt::format("{} does not show which side printed {} of its ability lines, so their side is a guess "
                    "and none counts as a request; --side client or --side server says who wrote it",
                    name, guesses));
  }
}

}  // namespace
}  // namespace unreal

void stage_unreal_log(TextReader& text, LogLayout layout, std::string_view match, Staging& staging,
                      const InputOptions& options) {
  std::vector<unreal::Transcript> transcripts = unreal::read_transcripts(text, layout, staging.names());
  for (unreal::Transcript& transcript : transcripts) unreal::interpret(transcript, options.side);
  std::erase_if(transcripts, [](const unreal::Transcript& transcript) { return transcript.plays.empty(); });
  if (transcripts.empty()) {
    throw NothingToCheck(
        "{} is an Unreal log with no ability lines{}: it shows no refusal and no warning about "
        "prediction; to see more, {}",
        text.name(), options.side ? " of that side" : "", unreal::kVerbosityAdvice);
  }
  unreal::tell_of_limits(transcripts, text.name(), options);
  // Under --as-match, the logs of a server and its clients make one match.
  const bool joined = !options.as_match.empty() && options.selection.matches.empty();
  const std::string name = repair_utf8(joined ? options.as_match : match, limits::kMaxNameBytes);
  for (const unreal::Transcript& transcript : transcripts)
    unreal::stage_plays(transcript, name, joined, staging);
}

}  // namespace hindsight::replay
