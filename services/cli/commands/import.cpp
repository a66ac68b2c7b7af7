#include "replay/input/import.hpp"

#include <fmt/format.h>

#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/io/output.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::cli {

void add_import(Command& program) {
  struct Arguments {
    InputFlags input;
    std::string log;
  };
  Command command =
      program.subcommand("import", "Store traces or other inputs in a log. Importing twice stores once",
                         "hindsight import bug.jsonl --log matches --as-match bug-4121");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_with_renaming_to(command);
  command.option("--log", &arguments.log, "DIR", "The log, which is made if it is missing").required();
  command.run([&arguments] {
    const replay::Recording recording = arguments.input.open();
    storage::LogWriter log(arguments.log, {.warn = print_warning});
    const replay::ImportCounts counts = replay::import_matches(recording, log);
    print(fmt::format("stored {} new events; {} were there already\n", counts.stored, counts.repeats));
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
