#include "replay/print/info_output.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

void add_info(Command& program) {
  struct Arguments {
    InputFlags input;
    std::string format;
  };
  Command command = program.subcommand(
      "info", "Show matches, sources, rates of rejection and correction, and times to an answer",
      "hindsight info matches --label build=4121");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_to(command);
  add_text_or_json_flag(command, arguments.format);
  command.run([&arguments] {
    const replay::Statistics statistics = replay::gather_statistics(arguments.input.open());
    print(arguments.format == "json" ? replay::info_json(statistics) : replay::info_text(statistics));
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
