#include "storage/upkeep/salvage.hpp"

#include <fmt/format.h>

#include "services/cli/commands/commands.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/terminal.hpp"

namespace hindsight::cli {

void add_salvage(Command& program) {
  struct Arguments {
    std::string log;
    std::string to;
  };
  Command command =
      program.subcommand("salvage", "Copy what can be read of a damaged log, and list what was lost",
                         "hindsight salvage matches --to rescued");
  auto& arguments = command.arguments<Arguments>();
  command.option("DIR", &arguments.log, "", "The damaged log, which is not touched").required();
  command.option("--to", &arguments.to, "DIR", "A new or empty directory").required();
  command.run([&arguments] {
    const storage::SalvageReport report = storage::salvage(
        arguments.log, arguments.to, [](auto done, auto total) { show_progress("salvaging", done, total); });
    for (const std::string& damage : report.damage) print_warning(damage);
    for (const std::string& loss : report.losses) print("lost: " + loss + '\n');
    print(fmt::format("salvaged {} events{}\n", report.events,
                      report.losses.empty() ? "; nothing was lost" : ""));
    return report.losses.empty() ? Exit::ok : Exit::lost;
  });
}

}  // namespace hindsight::cli
