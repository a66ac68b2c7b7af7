#include "replay/verify/verify.hpp"

#include "base/error/error.hpp"
#include "replay/print/triage_output.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/commands/follow.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/flags/verdict_flags.hpp"

namespace hindsight::cli {
namespace {

struct VerifyArguments {
  InputFlags input;
  RuleFlags rules;
  VerdictFlags verdict;
  std::string format = "text";
  std::optional<std::uint64_t> max_findings;
  bool follow = false;
  double silence_seconds = 0;
};

Exit run_verify(VerifyArguments& arguments) {
  const replay::VerifyOptions options = arguments.rules.options();
  const replay::FailOn fail_on = arguments.verdict.fail_on();
  replay::ReportLimits limits = arguments.verdict.read_limits();
  limits.max_findings = arguments.max_findings.value_or(limits.max_findings);
  Output output = arguments.verdict.open_output(arguments.input.inputs);
  if (arguments.follow) {
    if (arguments.format == "junit") throw Error("--follow writes text or json: a JUnit report needs an end");
    return follow_log(arguments.input, live_options(options, arguments.silence_seconds),
                      arguments.format == "json", fail_on, limits.known_bugs(), output);
  }
  const replay::Recording recording = arguments.input.open();
  if (arguments.format == "text" && !arguments.max_findings) {
    replay::Triage triage = replay::triage(recording, options, limits);
    replay::narrate_examples(recording, triage, limits.max_findings, limits.threads);
    output.write(replay::examples_text(triage, limits.max_findings, output.wants_colour()));
    return replay::fails(triage.report, fail_on) ? Exit::findings : Exit::ok;
  }
  const replay::VerifyReport report = replay::verify(recording, options, limits);
  if (arguments.format == "json") output.write(replay::report_json(report));
  if (arguments.format == "junit") output.write(replay::report_junit(report, fail_on));
  if (arguments.format == "text") output.write(replay::report_text(report, output.wants_colour()));
  return replay::fails(report, fail_on) ? Exit::findings : Exit::ok;
}

}  // namespace

void add_verify(Command& program) {
  Command command = program.subcommand("verify", "Replay matches and check them against the rules",
                                       "hindsight verify matches --format junit -o report.xml");
  auto& arguments = command.arguments<VerifyArguments>();
  arguments.input.add_to(command);
  arguments.rules.add_to(command);
  command.option("--format", &arguments.format, "FORMAT", "The form of the report")
      .one_of({"text", "json", "junit"});
  command.option(
      "--max-findings", &arguments.max_findings, "N",
      "Show this many findings, errors first; 0 shows all. Otherwise text shows one of each bug, and "
      "the other forms 1000");
  arguments.verdict.add_to(command);
  const Option follow = command.flag("--follow", &arguments.follow,
                                     "Keep checking a log as it is recorded, until SIGINT or SIGTERM");
  add_silence_flag(command, arguments.silence_seconds).needs(follow);
  command.run([&arguments] { return run_verify(arguments); });
}

}  // namespace hindsight::cli
