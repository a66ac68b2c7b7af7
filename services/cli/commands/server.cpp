#include <fmt/format.h>

#include <random>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/events/limits.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/game_recording.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/game/bugs/bugs.hpp"
#include "services/game/processes/server_process.hpp"

namespace hindsight::cli {
namespace {

struct ServerArguments {
  std::string listen = "tcp://127.0.0.1:*";
  std::string match;
  std::uint64_t clients = game::ServerPlan().clients;
  game::ServerPlan plan;
  GameRecording recording;
};

std::string_view describe_ending(const game::MatchResult& result) {
  if (!result.settled) return "ended before the sides could compare their state";
  return result.agreed ? "is over, and every client agrees with the server"
                       : "is over, and a client disagrees with the server";
}

Exit run_server(ServerArguments& arguments) {
  game::ServerPlan& plan = arguments.plan;
  plan.clients = static_cast<int>(arguments.clients);
  const std::string match =
      arguments.match.empty() ? fmt::format("arena-{:08x}", std::random_device()()) : arguments.match;
  if (match.size() > limits::kMaxNameBytes)
    throw Error("--match is longer than {} bytes", limits::kMaxNameBytes);
  SourceOptions source{.match = match, .name = "server", .role = Role::server};
  if (!plan.bug.empty()) source.labels.emplace_back("bug", game::find_bug(plan.bug).name);

  catch_stop_signals();
  game::GameSocket socket = game::GameSocket::listen(arguments.listen);
  arguments.recording.connect();
  arguments.recording.start(source);
  game::GameServer server(plan, arguments.recording.sink());
  print(fmt::format("listening on {}\n", socket.endpoint()));

  const game::MatchResult result = game::serve(socket, server, match, stop_requested);
  arguments.recording.finish();
  print(fmt::format("match {} {}\n", printable(match), describe_ending(result)));
  return Exit::ok;
}

}  // namespace

void add_server(Command& program) {
  Command command =
      program.subcommand("server", "Serve one match of the example game",
                         "hindsight server --listen tcp://127.0.0.1:7777 --record tcp://127.0.0.1:7447");
  auto& arguments = command.arguments<ServerArguments>();
  command.option("--listen", &arguments.listen, "ENDPOINT", "Where clients connect; * picks a free port");
  arguments.recording.add_to(command);
  command.option("--match", &arguments.match, "NAME", "The match's name; a new one by default");
  command.option("--clients", &arguments.clients, "N", "Play begins when so many have joined")
      .between(1, game::kMaxClients);
  command.option("--seconds", &arguments.plan.seconds, "S", "How long play lasts").between(0, 1e9);
  command.option("--bug", &arguments.plan.bug, "NAME", "Plant a bug; give the clients the same");
  command.run([&arguments] { return run_server(arguments); });
}

}  // namespace hindsight::cli
