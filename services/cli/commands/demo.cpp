#include <filesystem>
#include <random>

#include "base/os/temporary_directory.hpp"
#include "base/terminal/printable.hpp"
#include "replay/input/recording.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/game/bugs/bugs.hpp"
#include "services/game/processes/demo_match.hpp"

namespace hindsight::cli {
namespace {

constexpr const char* kDemoBug = "forgotten-undo";

replay::VerifyReport play_and_verify(const std::string& log, const std::string& bug, double seconds) {
  const std::string name =
      fmt::format("demo-{}-{:06x}", bug.empty() ? "correct" : bug, std::random_device()() >> 8U);
  print(fmt::format("Playing for {} s{}: a recorder, a server and two clients.\n", seconds,
                    bug.empty() ? "" : " with the bug " + bug + " planted"));
  print(play_demo_match({std::filesystem::read_symlink("/proc/self/exe"), log, name, bug, seconds}));
  replay::VerifyReport report = replay::verify(
      replay::Recording({&log, 1}, {.selection = {.matches = {name}}}), {}, {.max_findings = 1});
  print("\n" + replay::report_text(report, Output().wants_colour()) + "\n");
  return report;
}

Exit run_demo(const std::string& log, const std::string& bug, double seconds) {
  if (!bug.empty()) {
    game::find_bug(bug);
    return play_and_verify(log, bug, seconds).errors() == 0 ? Exit::ok : Exit::findings;
  }
  if (play_and_verify(log, "", seconds).verdict() != replay::Verdict::clean) {
    print_error("the correct game should have been clean");
    return Exit::findings;
  }
  if (stop_requested()) return Exit::ok;
  if (!play_and_verify(log, kDemoBug, seconds).counts.contains(game::find_bug(kDemoBug).rule)) {
    print_error("the planted bug did not show; a longer match gives it more chances");
    return Exit::findings;
  }
  print("The correct game was clean, and the planted bug was found.\n");
  return Exit::ok;
}

}  // namespace

void add_demo(Command& program) {
  struct Arguments {
    std::string log;
    std::string bug;
    double seconds = 4;
  };
  Command command =
      program.subcommand("demo", "Play the example game, record it and verify it; then again with a bug",
                         "hindsight demo --log matches");
  auto& arguments = command.arguments<Arguments>();
  command.option("--log", &arguments.log, "DIR", "Keep the matches in this log");
  command.option("--bug", &arguments.bug, "NAME", "Play only with this bug; simulate --list-bugs names them");
  command.option("--seconds", &arguments.seconds, "S", "How long each match lasts").between(0.1, 1e6);
  command.run([&arguments] {
    // Ctrl-C reaches the players too. They stop cleanly, and then so can we.
    catch_stop_signals();
    const TemporaryDirectory scratch;
    const Exit exit =
        run_demo(arguments.log.empty() ? scratch / "log" : arguments.log, arguments.bug, arguments.seconds);
    if (!arguments.log.empty()) print("To look closer: hindsight verify " + printable(arguments.log) + "\n");
    return exit;
  });
}

}  // namespace hindsight::cli
