#include "replay/print/rule_pages.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/io/output.hpp"

namespace hindsight::cli {

void add_rules(Command& program) {
  struct Arguments {
    std::optional<std::string> name;
    bool markdown = false;
  };
  Command command =
      program.subcommand("rules", "List the rules, or explain one", "hindsight rules missing-rollback");
  auto& arguments = command.arguments<Arguments>();
  const Option name = command.option("NAME", &arguments.name, "", "The rule to explain");
  command.flag("--markdown", &arguments.markdown, "Print every rule in full, as a Markdown page")
      .excludes(name);
  command.run([&arguments] {
    if (arguments.name) {
      print(replay::rule_text(replay::rule_named(*arguments.name)));
    } else {
      print(arguments.markdown ? replay::rules_markdown() : replay::rule_list_text());
    }
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
