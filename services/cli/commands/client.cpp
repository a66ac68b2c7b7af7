#include <fmt/format.h>

#include <functional>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/game_recording.hpp"
#include "services/cli/flags/network_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/game/bugs/bugs.hpp"
#include "services/game/processes/client_process.hpp"

namespace hindsight::cli {
namespace {

struct ClientArguments {
  std::string connect;
  game::ClientPlan plan;
  NetworkFlags network;
  GameRecording recording;
};

void print_played(const std::string& name, const game::ClientResult& result) {
  if (!result.dismissal.empty()) print_warning(result.dismissal);
  if (result.agreed == false) print_warning("this client's state differs from the server's");
  print(fmt::format("{}: {} confirmed, {} rejected; {} of {} animations undone, {} cues played\n",
                    printable(name), result.confirmed, result.rejected, result.screen.animations_undone,
                    result.screen.animations, result.screen.cues));
}

Exit run_client(ClientArguments& arguments) {
  game::ClientPlan plan = arguments.plan;
  if (plan.name.empty()) throw Error("--name is empty");
  SourceOptions source{.name = plan.name, .role = Role::client, .labels = {{"player", plan.name}}};
  if (!plan.bug.empty()) source.labels.emplace_back("bug", game::find_bug(plan.bug).name);
  // So that two players do not make the same moves.
  plan.seed ^= std::hash<std::string>()(plan.name);

  catch_stop_signals();
  arguments.recording.connect();
  game::ClientProcess process(arguments.connect, stop_requested);
  const std::optional<std::string> match = process.ask_for_match();
  if (!match) return Exit::ok;
  source.match = *match;
  arguments.recording.start(source);
  plan.name = arguments.recording.name();

  game::GameClient client(plan, arguments.recording.sink());
  process.play(client, arguments.network.network(), plan.seed);
  const game::ClientResult result = client.result();
  if (!result.joined && !result.dismissal.empty())
    throw Error("the server refused to let us join: {}", result.dismissal);
  arguments.recording.finish();
  print_played(plan.name, result);
  return Exit::ok;
}

}  // namespace

void add_client(Command& program) {
  Command command = program.subcommand("client", "Play the example game, with a bot for a player",
                                       "hindsight client --connect tcp://127.0.0.1:7777 --record "
                                       "tcp://127.0.0.1:7447 --name bob --latency 120");
  auto& arguments = command.arguments<ClientArguments>();
  command.option("--connect", &arguments.connect, "ENDPOINT", "The game's server").required();
  arguments.recording.add_to(command);
  command.option("--name", &arguments.plan.name, "NAME", "The player's name");
  command.option("--bug", &arguments.plan.bug, "NAME", "Plant a bug; give the server the same");
  arguments.network.add_to(command);
  command.run([&arguments] { return run_client(arguments); });
}

}  // namespace hindsight::cli
