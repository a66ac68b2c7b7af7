#include "replay/shrink/shrink.hpp"

#include <fmt/format.h>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

void add_shrink(Command& program) {
  struct Arguments {
    InputFlags input;
    RuleFlags rules;
    std::optional<std::string> rule;
    std::optional<std::string> fingerprint;
    std::optional<std::string> source;
    std::optional<std::uint64_t> key;
    std::string output;
  };
  Command command =
      program.subcommand("shrink", "Cut a match down to a small trace that shows the same finding",
                         "hindsight shrink matches --rule missing-rollback -o bug.jsonl");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_to(command, AddressKeys::Spelling::key_is_taken);
  command.option("--rule", &arguments.rule, "RULE", "The finding's rule");
  command.option("--fingerprint", &arguments.fingerprint, "HEX",
                 "The finding's bug, as triage and verify name it");
  command.option("--source", &arguments.source, "NAME", "The finding's source, where there are several");
  add_key_flag(command, &arguments.key, "The finding's key, where there are several");
  command.option("-o,--output", &arguments.output, "FILE", "Write the trace here");
  arguments.rules.add_to(command);
  command.run([&arguments] {
    if (!arguments.rule && !arguments.fingerprint) throw Error("--rule or --fingerprint is required");
    replay::ShrinkTarget target{.source = arguments.source, .key = as_key(arguments.key)};
    if (arguments.rule) target.rule = &replay::rule_named(*arguments.rule);
    if (arguments.fingerprint) {
      target.fingerprint = replay::parse_fingerprint(*arguments.fingerprint);
      if (!target.fingerprint)
        throw Error("--fingerprint takes 16 hex digits, not {}", in_quotes(*arguments.fingerprint));
    }
    const replay::VerifyOptions options = arguments.rules.options();
    Output output(arguments.output, arguments.input.inputs);
    const replay::Shrunk shrunk = replay::shrink(arguments.input.open(), target, options);
    output.write(shrunk.trace);
    print_note(fmt::format("{} of match {} came down to {}, which still show that {}",
                           counted(shrunk.original_events, "event"), shrunk.finding.match, shrunk.events,
                           shrunk.finding.message));
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
