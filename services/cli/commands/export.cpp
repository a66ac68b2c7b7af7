#include "replay/export/export.hpp"

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

namespace {

// Its range has been checked already.
replay::Key parse_key(const std::string& text) {
  if (text.find_first_not_of("0123456789") != std::string::npos)
    throw Error("--key: {} is not a whole number", in_quotes(text));
  return static_cast<replay::Key>(std::stoul(text));
}

}  // namespace

void add_export(Command& program) {
  struct Arguments {
    InputFlags input;
    replay::ExportFilter filter;
    std::vector<std::string> keys;
    std::string format = "jsonl";
    std::string output;
  };
  Command command = program.subcommand(
      "export", "Write events as a trace, as CSV or for Perfetto, or a table of activations",
      "hindsight export matches --match sim-1 --format perfetto -o sim-1.json");
  auto& arguments = command.arguments<Arguments>();
  arguments.input.add_to(command, AddressKeys::Spelling::key_is_taken);
  command.option("--format", &arguments.format, "FORMAT", "The form of the output")
      .one_of({"jsonl", "csv", "perfetto", "activations"});
  command.option("-o,--output", &arguments.output, "FILE", "Write here");
  command.option("--source", &arguments.filter.sources, "NAME",
                 "Only this source; each filter may be repeated");
  command.option("--type", &arguments.filter.types, "TYPE", "Only events of this type");
  add_key_flag(command, &arguments.keys, "Only events about this client key");
  command.option("--actor", &arguments.filter.actors, "NAME", "Only events about this actor");
  command.option("--ability", &arguments.filter.abilities, "NAME",
                 "Only events about this ability, or under its keys");
  command.run([&arguments] {
    for (const std::string& key : arguments.keys) arguments.filter.keys.push_back(parse_key(key));
    auto* write = arguments.format == "csv" ? replay::export_csv : replay::export_trace;
    if (arguments.format == "perfetto") write = replay::export_perfetto;
    const bool lists_activations = arguments.format == "activations";
    if (lists_activations) {
      write = replay::export_activations;
      const replay::Selection selection = arguments.input.options().selection;
      arguments.filter.since = selection.since;
      arguments.filter.until = selection.until;
    }
    Output output(arguments.output, arguments.input.inputs);
    write(lists_activations ? arguments.input.open() : arguments.input.open_clipped(), arguments.filter,
          [&](std::string_view piece) { output.write(piece); });
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
