#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/match/source_choice.hpp"
#include "replay/print/story_output.hpp"
#include "replay/print/tick_story_output.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

namespace {

struct ExplainArguments {
  InputFlags input;
  RuleFlags rules;
  std::optional<std::string> source;
  std::optional<std::uint64_t> key;
  std::optional<std::string> ability;
  std::optional<std::uint64_t> tick;
  std::optional<std::string> timeline;
  replay::Point point;
  std::string format;

  bool asks_for_key() const { return key || ability; }
  bool asks_for_tick() const { return tick || timeline; }
};

// Returns false, having written nothing, if the source has no keys.
bool explain_key(const ExplainArguments& arguments, const replay::Match& match, std::size_t source,
                 const replay::VerifyOptions& options) {
  const replay::KeyList keys = replay::list_keys(match, source, arguments.point);
  if (!keys.past_limit.empty()) print_warning("replay stopped at a limit " + keys.past_limit);
  if (keys.entries.empty()) return false;
  const std::vector<std::size_t> fitting =
      replay::choose_keys(keys, {as_key(arguments.key), arguments.ability, arguments.point});
  if (fitting.empty()) {
    throw Error("{} has no key that fits; give --source alone to list its keys",
                in_quotes(arguments.source.value_or("")));
  }
  const bool json = arguments.format == "json";
  Output output;
  if (fitting.size() > 1) {
    output.write(json ? replay::key_choice_json(keys, fitting) : replay::key_choice_text(keys, fitting));
  } else {
    const replay::KeyStory story = replay::tell_story(match, keys, fitting.front(), options);
    output.write(json ? replay::story_json(story) : replay::story_text(story, output.wants_colour()));
  }
  return true;
}

// With no tick to go by, it lists the timelines.
void explain_tick(const ExplainArguments& arguments, const replay::Match& match,
                  std::optional<std::size_t> source, const replay::VerifyOptions& options) {
  std::vector<replay::TimelineEntry> timelines = replay::list_timelines(match);
  if (timelines.empty()) {
    if (arguments.asks_for_tick()) throw Error("match {} has no ticks", in_quotes(match.name()));
    if (!source) throw Error("--source is required, since match {} has no ticks", in_quotes(match.name()));
    throw Error("{} has no prediction keys", in_quotes(arguments.source.value_or("")));
  }
  replay::TickQuery query{arguments.tick.value_or(0), arguments.timeline, source};
  const bool has_point = source && !arguments.point.is_end();
  if (has_point) {
    const auto named = replay::tick_at(match, *source, arguments.point);
    if (!named) throw Error("{} has no tick as early as that", in_quotes(arguments.source.value_or("")));
    query = {named->tick, std::string(named->timeline.text()), source, named->client};
  }
  const bool json = arguments.format == "json";
  Output output;
  if (arguments.tick || has_point) {
    const auto stories = replay::tell_tick_stories(match, timelines, query, options);
    output.write(json ? replay::tick_stories_json(stories)
                      : replay::tick_stories_text(stories, output.wants_colour()));
    return;
  }
  std::erase_if(timelines, [&](const replay::TimelineEntry& entry) { return !query.fits(entry); });
  if (timelines.empty()) throw Error("no timeline fits; give the input alone to list them");
  output.write(json ? replay::timelines_json(match, timelines) : replay::timelines_text(match, timelines));
}

// A source may have keys as well as ticks.
bool points_at_tick(const replay::Match& match, std::size_t source, const replay::Point& point) {
  if (!point.seq) return false;
  const auto cursor = match.read_from(source, *point.seq);
  const Event* event = cursor->next();
  return event != nullptr && event->seq == point.seq && replay::tick_of(event->body);
}

void explain(const ExplainArguments& arguments) {
  if (!arguments.point.is_end() && arguments.asks_for_tick())
    throw Error("--at, --frame and --time choose a tick themselves; leave out --tick and --timeline");
  if (!arguments.source && (arguments.asks_for_key() || !arguments.point.is_end()))
    throw Error("--source is required with --key, --ability, --at, --frame or --time");
  const replay::VerifyOptions options = arguments.rules.options();
  const replay::Recording recording = arguments.input.open();
  if (!arguments.source) {
    if (recording.size() != 1) {
      throw Error("the input has {}; choose one with --match or --source",
                  counted(recording.size(), "match", "matches"));
    }
    return explain_tick(arguments, *recording.open(0), std::nullopt, options);
  }
  const replay::SourcePlace place = replay::choose_source(recording, *arguments.source);
  const auto match = recording.open(place.match);
  const bool is_of_tick =
      arguments.asks_for_tick() ||
      (!arguments.asks_for_key() && points_at_tick(*match, place.source, arguments.point));
  if (!is_of_tick && explain_key(arguments, *match, place.source, options)) return;
  if (arguments.asks_for_key()) throw Error("{} has no prediction keys", in_quotes(*arguments.source));
  explain_tick(arguments, *match, place.source, options);
}

}  // namespace

void add_explain(Command& program) {
  Command command = program.subcommand("explain", "Show one key's life, or one tick's, on every side",
                                       "hindsight explain bug.jsonl --source alice --key 7");
  auto& arguments = command.arguments<ExplainArguments>();
  arguments.input.add_to(command, AddressKeys::Spelling::key_is_taken);
  command.option("--source", &arguments.source, "NAME",
                 "The key's client, or a server that saw it; or a source that has the tick's timeline");
  const Option key = add_key_flag(command, &arguments.key, "The key's number");
  const Option ability =
      command.option("--ability", &arguments.ability, "NAME", "The ability that the key was for");
  command.option("--tick", &arguments.tick, "N", "The tick's number").excludes(key).excludes(ability);
  command.option("--timeline", &arguments.timeline, "NAME", "The tick's timeline")
      .excludes(key)
      .excludes(ability);
  add_point_flags(command, arguments.point, "The latest such key, or tick, as of");
  add_text_or_json_flag(command, arguments.format);
  arguments.rules.add_to(command);
  command.run([&arguments] {
    explain(arguments);
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
