#include "replay/triage/triage.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/error/error.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/print/triage_output.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/flags/verdict_flags.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {
namespace {

struct TriageArguments {
  InputFlags input;
  RuleFlags rules;
  VerdictFlags verdict;
  std::string format;
  std::optional<std::string> by;
  std::optional<std::string> save_baseline;

  replay::InputWords words() const {
    replay::InputWords words{input.inputs, rules.words()};
    if (!input.side.empty()) words.flags.insert(words.flags.end(), {"--side", input.side});
    std::ranges::move(input.keys.words(), std::back_inserter(words.flags));
    return words;
  }
};

// The file of --save-baseline. It is read before the work starts, so that one which is no baseline is not
// lost.
class BaselineToSave {
 public:
  BaselineToSave(const std::string& path, const std::vector<std::string>& inputs)
      : path_(path), output_(path, inputs) {
    if (path.empty() || path == "-") throw Error("--save-baseline takes the name of a file");
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) file_ = replay::BaselineFile(path);
  }

  void save(const replay::Triage& triage, const std::optional<replay::BaselineFile>& known) {
    const replay::Baseline before = file_.fingerprints();
    replay::Baseline kept = known ? known->fingerprints() : replay::Baseline();
    if (known) file_.add(*known);
    // A bug whose rule did not run may still be there.
    if (!triage.report.disabled.empty()) kept.insert(before.begin(), before.end());
    for (const replay::Bug& bug : triage.bugs) {
      kept.insert(bug.fingerprint);
      file_.add(bug.example);
    }
    const std::size_t added = file_.fingerprints().size() - before.size();
    file_.keep_only(kept);
    output_.write(file_.text());
    print_note(fmt::format("{} has {}: {} added and {} removed", path_, counted(kept.size(), "known bug"),
                           added, before.size() + added - kept.size()));
  }

 private:
  std::string path_;
  Output output_;
  replay::BaselineFile file_;
};

Exit run_triage(TriageArguments& arguments) {
  const replay::VerifyOptions options = arguments.rules.options();
  const replay::FailOn fail_on = arguments.verdict.fail_on();
  const replay::ReportLimits limits = arguments.verdict.read_limits();
  std::vector<std::string> kept_files = arguments.input.inputs;
  std::optional<BaselineToSave> to_save;
  if (arguments.save_baseline) {
    to_save.emplace(*arguments.save_baseline, arguments.input.inputs);
    kept_files.push_back(*arguments.save_baseline);
  }
  Output output = arguments.verdict.open_output(kept_files);
  const replay::Recording recording = arguments.input.open();
  replay::Triage triage = replay::triage(recording, options, limits, arguments.by);
  if (arguments.format == "json")
    replay::narrate_examples(recording, triage, triage.bugs.size(), limits.threads);
  // A reader that closes the pipe early ends the program, so the baseline is saved first.
  if (to_save) to_save->save(triage, arguments.verdict.baseline());
  output.write(arguments.format == "json"
                   ? replay::triage_json(triage, arguments.words())
                   : replay::triage_text(triage, arguments.words(), output.wants_colour()));
  // What has just been saved is known, so it does not fail.
  if (to_save) {
    for (replay::MatchSummary& match : triage.report.matches) match.errors = match.warnings = 0;
  }
  return replay::fails(triage.report, fail_on) ? Exit::findings : Exit::ok;
}

}  // namespace

void add_triage(Command& program) {
  Command command = program.subcommand("triage", "Group the findings of many matches into bugs, worst first",
                                       "hindsight triage matches --since 12h --by build");
  auto& arguments = command.arguments<TriageArguments>();
  arguments.input.add_to(command);
  arguments.rules.add_to(command);
  add_text_or_json_flag(command, arguments.format);
  command.option("--by", &arguments.by, "LABEL",
                 "Compare the values of a label, such as build, region or player");
  command.option("--save-baseline", &arguments.save_baseline, "FILE",
                 "Accept the bugs that are found, and those of --baseline, by writing them to this file");
  arguments.verdict.add_to(command);
  command.run([&arguments] { return run_triage(arguments); });
}

}  // namespace hindsight::cli
