#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/error/error.hpp"
#include "base/terminal/text_table.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/flags/input_flags.hpp"
#include "services/cli/flags/quantities.hpp"
#include "services/cli/flags/replay_flags.hpp"
#include "services/cli/io/output.hpp"
#include "services/cli/io/stop_signal.hpp"
#include "services/cli/io/terminal.hpp"
#include "services/viewer/server.hpp"
#include "services/viewer/standalone.hpp"

namespace hindsight::cli {

namespace {

struct ViewArguments {
  InputFlags input;
  RuleFlags rules;
  std::uint64_t port = 0;
  std::optional<std::string> output;
  std::string max_size = "19M";  // Just under 20 MB, which bug trackers and mail commonly take.
};

std::size_t most_file_bytes(const std::string& size) {
  const std::uint64_t bytes = parse_size_flag("--max-size", size);
  if (bytes < (std::uint64_t{480} << 10U) || bytes > (std::uint64_t{500} << 20U))
    throw Error("--max-size must be from 480K to 500M, not {}", size);
  return bytes;
}

void write_debugger(const viewer::Catalog& catalog, Output& output, std::size_t most_bytes) {
  const auto file = viewer::make_standalone(catalog, most_bytes);
  output.write(file.html);
  print_note(fmt::format("wrote {} in {:.1f} MB", counted(file.events, "event"),
                         static_cast<double>(file.html.size()) / 1e6));
  if (file.events_left_out != 0) {
    print_note(
        fmt::format("left out {}, the furthest from the findings", counted(file.events_left_out, "event")));
  }
  if (file.matches_left_out != 0) {
    print_note(fmt::format("kept the worst {} of {} matches; choose others with --match", file.matches,
                           file.matches + file.matches_left_out));
  }
}

void serve_debugger(viewer::Catalog& catalog, const ViewArguments& arguments) {
  catch_stop_signals();
  const viewer::Server server(catalog, static_cast<std::uint16_t>(arguments.port));
  catalog.watch();
  print(server.address() + "\n");
  print_note("open that address in a browser; Ctrl-C stops the debugger");
  if (std::ranges::any_of(arguments.input.inputs, replay::is_address))
    print_note("with a recorder's address among the inputs, the page shows them as they stand now");
  while (!stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

void warn_of_limits(const viewer::Catalog& catalog) {
  for (const auto& match : catalog.listing().matches) {
    for (const replay::SourceSummary& source : match->check()->summary.sources) {
      if (source.is_past_limit)
        print_warning(
            fmt::format("match {} is incomplete: {} {}", match->name(), source.name, source.shortfall));
    }
  }
}

}  // namespace

void add_view(Command& program) {
  Command command =
      program.subcommand("view", "Open the replay debugger in a browser, or write it as one HTML file",
                         "hindsight view matches");
  auto& arguments = command.arguments<ViewArguments>();
  arguments.input.add_to(command);
  const Option to_file = command.option("-o,--output", &arguments.output, "FILE",
                                        "Write a file that works offline, and do not serve");
  command.option("--max-size", &arguments.max_size, "SIZE", "Keep the file under this size").needs(to_file);
  command
      .option("--port", &arguments.port, "N",
              "Serve on this port of 127.0.0.1; the system picks one otherwise")
      .between(0, 65535)
      .excludes(to_file);
  arguments.rules.add_to(command);
  command.run([&arguments] {
    const std::size_t most_bytes = most_file_bytes(arguments.max_size);
    Output output(arguments.output.value_or(""), arguments.input.inputs);
    viewer::Catalog catalog(arguments.input.inputs, arguments.input.options(), arguments.rules.options());
    if (arguments.output) {
      write_debugger(catalog, output, most_bytes);
      warn_of_limits(catalog);
    } else {
      serve_debugger(catalog, arguments);
    }
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
