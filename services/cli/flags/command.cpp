#include "services/cli/flags/command.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cmath>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/cli/flags/config_file.hpp"

namespace hindsight::cli {
namespace {

// CLI11's own conversions take -1 as a huge number, 010 as 8, and "nan".
template <class Value>
Value parse_flag_value(const std::string& flag, const std::string& text) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return text;
  } else {
    Value value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() ||
        !std::isfinite(static_cast<double>(value))) {
      throw Error("{} takes {}, not {}", flag, std::is_integral_v<Value> ? "a whole number" : "a number",
                  in_quotes(text));
    }
    return value;
  }
}

template <class Value>
CLI::Option* bind_flag(CLI::App& app, const std::string& names, Value* target) {
  CLI::Option* option = app.add_option(names, [=](const CLI::results_t& given) {
    *target = parse_flag_value<Value>(names, given.back());
    return true;
  });
  return *target == Value{} ? option : option->default_str(fmt::format("{}", *target));
}

template <class Value>
CLI::Option* bind_flag(CLI::App& app, const std::string& names, std::optional<Value>* target) {
  return app.add_option(names, [=](const CLI::results_t& given) {
    *target = parse_flag_value<Value>(names, given.back());
    return true;
  });
}

CLI::Option* bind_flag(CLI::App& app, const std::string& names, std::vector<std::string>* target) {
  CLI::Option* option = app.add_option(names, [=](const CLI::results_t& given) {
    *target = given;
    return true;
  });
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return names.starts_with('-') ? option : option->expected(1, -1)->allow_extra_args();
}

// CLI11 reads a config file only for the whole program, and ours belongs to one command.
void apply_config_file(CLI::App& command, const std::string& path) {
  for (const auto& [name, values] : read_config_file(path)) {
    CLI::Option* option = command.get_option_no_throw("--" + name);
    if (option == nullptr || name == "config" || name == "help")
      throw Error("{}: {} has no setting {}", path, command.get_name(), in_quotes(name));
    if (option->count() == 0) option->add_result(values);
  }
}

const CLI::App& deepest_command(const CLI::App& command) {
  return command.get_subcommands().empty() ? command : deepest_command(*command.get_subcommands().front());
}

std::string full_name(const CLI::App& command) {
  return (command.get_parent() != nullptr ? full_name(*command.get_parent()) + " " : "") + command.get_name();
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::one_of(const std::vector<std::string>& choices) {
  option_->check(CLI::IsMember(choices).description(""))->type_name(CLI::detail::join(choices, "|"));
  return *this;
}

Option& Option::between(double least, double most) {
  option_->check([least, most, flag = option_->get_name()](const std::string& text) {
    const auto value = parse_flag_value<double>(flag, text);
    return value >= least && value <= most ? std::string()
                                           : fmt::format("{} is not from {} to {}", text, least, most);
  });
  return *this;
}

Option& Option::read_with(std::function<std::string(const std::string&)> read) {
  option_->transform(std::move(read));
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::needs(const Option& other) {
  option_->needs(other.option_);
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& summary, const std::string& example) {
  app_->require_subcommand(0, 1);
  return {*app_->add_subcommand(name, summary)->group(heading_)->footer("Example:\n  " + example), *program_};
}

Option Command::option(const std::string& names, Target target, const std::string& value_name,
                       const std::string& help) {
  CLI::Option* option = std::visit([&](auto* typed) { return bind_flag(*app_, names, typed); }, target);
  return Option(option->type_name(value_name)->description(help));
}

Option Command::flag(const std::string& names, bool* target, const std::string& help) {
  return Option(app_->add_flag(names, *target, help));
}

void Command::allow_config_file() {
  const auto apply = [app = app_](const CLI::results_t& given) {
    apply_config_file(*app, given.back());
    return true;
  };
  CLI::Option* option = app_->add_option(
      "--config", apply, "A TOML file that gives these flags by their long names. The command line wins");
  option->type_name("FILE");
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  // It would otherwise miss a required flag before the file has given it.
  option->callback_priority(CLI::CallbackPriority::PreRequirementsCheck);
#endif
}

void Command::run(std::function<Exit()> action) {
  app_->callback([program = program_, action = std::move(action)] { program->chosen = action; });
}

Exit Command::run_program(int argc, const char* const* argv, const std::function<void(Command&)>& define) {
  CLI::App app("A flight recorder and verifier for client-side prediction in games.", "hindsight");
  app.set_version_flag("--version", "hindsight " HINDSIGHT_VERSION);
  app.footer("Example:\n  hindsight demo");
  app.get_formatter()->column_width(28);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  // It would otherwise wrap an example, which could then not be pasted.
  app.get_formatter()->enable_footer_formatting(false);
#endif
  Program program;
  Command root(app, program);
  define(root);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& shown) {
    return static_cast<Exit>(app.exit(shown));
  } catch (const CLI::ParseError& error) {
    const CLI::App& reached = deepest_command(app);
    const std::vector<std::string> rest = app.remaining(true);
    if (!reached.get_subcommands({}).empty() && !rest.empty() && !rest.front().starts_with('-'))
      throw Error("there is no command {}; {} --help lists them", in_quotes(rest.front()),
                  full_name(reached));
    throw Error("{}; see {} --help", error.what(), full_name(reached));
  }
  if (!program.chosen) throw Error("name a command; {} --help lists them", full_name(deepest_command(app)));
  return program.chosen();
}

}  // namespace hindsight::cli
