#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
namespace CLI {
class App;
class Option;
}  // namespace CLI
// NOLINTEND(readability-identifier-naming)

// CLI11 takes ten seconds to compile, so only the sources of its own library see it.
namespace hindsight::cli {

enum class Exit : std::uint8_t {
  ok = 0,
  findings = 1,    // Error findings, or a failed audit.
  cannot_run = 2,  // Usage, or unreadable input.
  lost = 3,        // Done, but something was lost, or could not be pruned.
};

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& one_of(const std::vector<std::string>& choices);
  Option& between(double least, double most);
  // Replaces the text that was given, before it is stored.
  Option& read_with(std::function<std::string(const std::string&)> read);
  Option& excludes(const Option& other);
  Option& needs(const Option& other);

 private:
  CLI::Option* option_;
};

class Command {
 public:
  // A vector takes one value each time its flag is given, or all the rest if it is positional.
  using Target =
      std::variant<std::string*, std::vector<std::string>*, double*, std::uint64_t*,
                   std::optional<std::string>*, std::optional<double>*, std::optional<std::uint64_t>*>;

  // In --help, the subcommands that are added from now on stand under this heading.
  void heading(std::string text) { heading_ = std::move(text); }
  // `example` is a whole command line, which --help shows.
  Command subcommand(const std::string& name, const std::string& summary, const std::string& example);

  // `names` is "--log", "-o,--output", or a bare word for a positional. `value_name` is such as "DIR". The
  // value that `target` holds now is the default.
  Option option(const std::string& names, Target target, const std::string& value_name,
                const std::string& help);
  Option flag(const std::string& names, bool* target, const std::string& help);
  // Adds --config FILE, which gives the flags added after this call by their long names.
  void allow_config_file();

  // Makes a struct for the flags to be stored in. It lives until run_program() returns.
  template <class Arguments>
  Arguments& arguments() {
    auto made = std::make_shared<Arguments>();
    program_->kept.push_back(made);
    return *made;
  }

  // What to do if this command is chosen. It reports a failure by throwing.
  void run(std::function<Exit()> action);

  // Parses the command line against the commands that `define` adds, and runs the one chosen. Throws
  // Error on a mistake in the command line, and passes on whatever the command throws.
  static Exit run_program(int argc, const char* const* argv, const std::function<void(Command&)>& define);

 private:
  struct Program {
    std::vector<std::shared_ptr<void>> kept;
    std::function<Exit()> chosen;
  };

  Command(CLI::App& app, Program& program) : app_(&app), program_(&program) {}

  CLI::App* app_;
  Program* program_;
  std::string heading_ = "Commands";
};

}  // namespace hindsight::cli
