#include "services/game/processes/demo_match.hpp"

#include <csignal>

#include "base/error/error.hpp"
#include "base/os/child_process.hpp"

namespace hindsight {

std::string play_demo_match(const DemoMatch& match) {
  const std::string any_port = "tcp://127.0.0.1:*";
  ChildProcess recorder({match.program, "record", "--log", match.log, "--listen", any_port});
  const std::string recorder_endpoint = recorder.read_endpoint();
  const auto game_command = [&](std::vector<std::string> words) {
    words.insert(words.begin(), match.program);
    words.insert(words.end(), {"--record", recorder_endpoint});
    if (!match.bug.empty()) words.insert(words.end(), {"--bug", match.bug});
    return words;
  };
  ChildProcess server(game_command({"server", "--listen", any_port, "--match", match.name, "--clients", "2",
                                    "--seconds", std::to_string(match.seconds)}));
  const std::string server_endpoint = server.read_endpoint();
  ChildProcess alice(game_command({"client", "--connect", server_endpoint, "--name", "alice"}));
  ChildProcess bob(game_command({"client", "--connect", server_endpoint, "--name", "bob"}));

  std::string said;
  const auto finish = [&said](ChildProcess& process, const char* name) {
    while (const auto line = process.read_line(std::chrono::days(30))) said += "  " + *line + "\n";
    if (const int status = process.wait(); status != 0) throw Error("{} ended with status {}", name, status);
  };
  finish(alice, "the first client");
  finish(bob, "the second client");
  finish(server, "the server");
  recorder.signal(SIGTERM);
  finish(recorder, "the recorder");
  return said;
}

}  // namespace hindsight
