#include <fmt/format.h>

#include <deque>
#include <utility>

#include "base/terminal/text_table.hpp"
#include "schemas/batch_tools/batching_sink.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/label_flags.hpp"
#include "services/cli/flags/network_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/game/bugs/bugs.hpp"
#include "services/game/play/simulation.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::cli {
namespace {

struct SimulateArguments {
  std::string log;
  std::uint64_t seed = 1;
  std::uint64_t matches = 1;
  std::uint64_t clients = game::Simulation().clients;
  double seconds = game::Simulation().seconds;
  std::string bug;
  bool list_bugs = false;
  NetworkFlags network;
  AddLabelFlag added_labels;
};

struct SimulatedTotals {
  std::uint64_t matches = 0;
  std::uint64_t new_events = 0;
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  std::uint64_t unsettled = 0;
  std::uint64_t disagreed = 0;
};

void simulate_into(storage::LogWriter& log, const game::Simulation& simulation,
                   const game::KeepGoing& keep_going, SimulatedTotals& totals) {
  const auto store = [&](SealedBatch batch) { totals.new_events += log.store(std::move(batch.bytes)); };
  const std::string match = game::match_name(simulation);
  std::deque<BatchingSink> sinks;
  const game::SimulationResult result = game::simulate(
      simulation, [&](std::string_view source) { return &sinks.emplace_back(match, source, store); },
      keep_going);
  for (BatchingSink& sink : sinks) sink.seal();
  if (result.interrupted) return;
  ++totals.matches;
  totals.confirmed += result.confirmed;
  totals.rejected += result.rejected;
  totals.unsettled += result.match.settled ? 0 : 1;
  totals.disagreed += result.match.settled && !result.match.agreed ? 1 : 0;
}

void print_simulated(const SimulatedTotals& totals) {
  print(fmt::format("simulated {} {}: {} confirmed, {} rejected; stored {} new events\n", totals.matches,
                    totals.matches == 1 ? "match" : "matches", totals.confirmed, totals.rejected,
                    totals.new_events));
  if (totals.unsettled != 0)
    print_warning(fmt::format("{} did not settle, so the sides were not compared",
                              counted(totals.unsettled, "match", "matches")));
  if (totals.disagreed != 0)
    print_warning(fmt::format("in {}, a client ended with other state than the server",
                              counted(totals.disagreed, "match", "matches")));
}

Exit run_simulations(const SimulateArguments& arguments) {
  if (arguments.log.empty()) throw Error("--log is required");
  if (!arguments.bug.empty()) game::find_bug(arguments.bug);  // Before a log is made.
  game::Simulation simulation{.seed = arguments.seed,
                              .clients = static_cast<int>(arguments.clients),
                              .seconds = arguments.seconds,
                              .network = arguments.network.network(),
                              .bug = arguments.bug,
                              .added_labels = arguments.added_labels.labels()};
  catch_stop_signals();
  storage::LogWriter log(arguments.log);
  SimulatedTotals totals;
  const auto keep_going = [&](double seconds) {
    constexpr std::uint64_t kSteps = 1000;  // In one match.
    const double done =
        static_cast<double>(totals.matches) + std::min(1.0, seconds / (arguments.seconds + 1));
    show_progress("simulating", static_cast<std::uint64_t>(done * kSteps), arguments.matches * kSteps);
    return !stop_requested();
  };
  for (; totals.matches < arguments.matches && !stop_requested(); ++simulation.seed) {
    simulate_into(log, simulation, keep_going, totals);
  }
  log.commit();
  clear_progress();
  print_simulated(totals);
  if (totals.matches < arguments.matches) throw Error("interrupted; run the same command again to finish");
  return Exit::ok;
}

Exit list_bugs() {
  std::string text;
  for (const game::Bug& bug : game::all_bugs()) text += fmt::format("{:<23} {}\n", bug.name, bug.rule);
  print(text);
  return Exit::ok;
}

}  // namespace

void add_simulate(Command& program) {
  Command command = program.subcommand("simulate", "Play the example game in simulated time, into a log",
                                       "hindsight simulate --log matches --matches 100 --network hostile");
  auto& arguments = command.arguments<SimulateArguments>();
  command.option("--log", &arguments.log, "DIR", "The log, which is made if it is missing");
  command.option("--seed", &arguments.seed, "N", "The first match's seed; the others count up from it");
  command.option("--matches", &arguments.matches, "N", "How many matches").between(1, 1e9);
  command.option("--clients", &arguments.clients, "N", "Players in each").between(1, game::kMaxClients);
  command.option("--seconds", &arguments.seconds, "S", "Simulated time of play in each").between(0, 1e9);
  command.option("--bug", &arguments.bug, "NAME", "Plant a bug in the game");
  command.flag("--list-bugs", &arguments.list_bugs, "Print each bug's name and the rule that catches it");
  arguments.added_labels.add_to(command);
  arguments.network.add_with_disconnects_to(command);
  command.run([&arguments] { return arguments.list_bugs ? list_bugs() : run_simulations(arguments); });
}

}  // namespace hindsight::cli
