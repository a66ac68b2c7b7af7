#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/match/source_choice.hpp"
#include "replay/print/story_output.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

void add_explain(Command& program) {
  struct Arguments {
    InputFlags input;
    RuleFlags rules;
    std::string source;
    std::optional<std::uint64_t> key;
    replay::KeyQuery query;
    std::string format;
  };
  Command command = program.subcommand("explain", "Show one key's life on the client and the server",
                                       "hindsight explain bug.jsonl --source alice --key 7");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_to(command);
  command.option("--source", &arguments.source, "NAME", "The key's client, or a server that saw it")
      .required();
  add_key_flag(command, &arguments.key, "The key's number");
  command.option("--ability", &arguments.query.ability, "NAME", "The ability that the key was for");
  add_point_flags(command, arguments.query.point, "The latest such key as of");
  add_text_or_json_flag(command, arguments.format);
  arguments.rules.add_to(command);
  command.run([&arguments] {
    const replay::VerifyOptions options = arguments.rules.options();
    const replay::Recording recording = arguments.input.open();
    const replay::SourcePlace place = replay::choose_source(recording, arguments.source);
    const auto match = recording.open(place.match);
    arguments.query.key = as_key(arguments.key);
    const replay::KeyList keys = replay::list_keys(*match, place.source, arguments.query.point);
    const std::vector<std::size_t> fitting = replay::choose_keys(keys, arguments.query);
    if (!keys.past_limit.empty()) print_warning("replay stopped at a limit " + keys.past_limit);
    if (fitting.empty()) {
      throw Error(
          "{} has no {}", in_quotes(arguments.source),
          keys.entries.empty() ? "prediction keys" : "key that fits; give --source alone to list its keys");
    }

    const bool json = arguments.format == "json";
    Output output;
    if (fitting.size() > 1) {
      output.write(json ? replay::key_choice_json(keys, fitting) : replay::key_choice_text(keys, fitting));
    } else {
      const replay::KeyStory story = replay::tell_story(*match, keys, fitting.front(), options);
      output.write(json ? replay::story_json(story) : replay::story_text(story, output.wants_colour()));
    }
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
