#include "replay/verify/verify.hpp"

#include <algorithm>
#include <sstream>
#include <thread>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/print/verify_output.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/commands/follow.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

namespace {

// Each value may be a list with commas.
replay::FailOn fail_on_of(const std::vector<std::string>& values) {
  replay::FailOn fail_on;
  for (const std::string& value : values) {
    std::istringstream list(value);
    for (std::string word; std::getline(list >> std::ws, word, ',');) {
      fail_on.warning |= word == "warning";
      fail_on.incomplete |= word == "incomplete";
      if (word != "error" && word != "warning" && word != "incomplete") {
        throw Error("--fail-on takes error, warning or incomplete, and not {}", in_quotes(word));
      }
    }
  }
  return fail_on;
}

}  // namespace

void add_verify(Command& program) {
  struct Arguments {
    InputFlags input;
    RuleFlags rules;
    std::string format = "text";
    std::vector<std::string> fail_on;
    std::string output;
    bool follow = false;
    double silence_seconds = 0;
    std::uint64_t max_findings = replay::ReportLimits().max_findings;
    std::uint64_t threads = std::max(1U, std::thread::hardware_concurrency());
  };
  Command command = program.subcommand("verify", "Replay matches and check them against the rules",
                                       "hindsight verify matches --format junit -o report.xml");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_to(command);
  arguments.rules.add_to(command);
  command.option("--format", &arguments.format, "FORMAT", "The form of the report")
      .one_of({"text", "json", "junit"});
  command.option("--fail-on", &arguments.fail_on, "WHAT",
                 "Besides an error, also exit 1 on: warning, incomplete, or warning,incomplete");
  command.option("--max-findings", &arguments.max_findings, "N",
                 "Show at most this many, errors first; 0 shows all");
  command.option("--threads", &arguments.threads, "N", "How many matches to check at once").between(1, 1024);
  command.option("-o,--output", &arguments.output, "FILE", "Write the report here");
  const Option follow = command.flag("--follow", &arguments.follow,
                                     "Keep checking a log as it is recorded, until SIGINT or SIGTERM");
  add_silence_flag(command, arguments.silence_seconds).needs(follow);
  command.run([&arguments] {
    const replay::VerifyOptions options = arguments.rules.options();
    const replay::FailOn fail_on = fail_on_of(arguments.fail_on);
    Output output(arguments.output, arguments.input.inputs);
    if (arguments.follow) {
      if (arguments.format == "junit")
        throw Error("--follow writes text or json: a JUnit report needs an end");
      return follow_log(arguments.input, live_options(options, arguments.silence_seconds),
                        arguments.format == "json", fail_on, output);
    }
    const replay::VerifyReport report =
        replay::verify(arguments.input.open(), options,
                       {.max_findings = arguments.max_findings, .threads = arguments.threads});
    if (arguments.format == "json") output.write(replay::report_json(report));
    if (arguments.format == "junit") output.write(replay::report_junit(report, fail_on));
    if (arguments.format == "text") output.write(replay::report_text(report, output.wants_colour()));
    return replay::fails(report, fail_on) ? Exit::findings : Exit::ok;
  });
}

}  // namespace hindsight::cli
