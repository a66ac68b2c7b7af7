#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

// docs/interface.md lists what can never be taken back, so nothing may join or leave that list unseen.
namespace hindsight::test {
namespace {

using Words = std::vector<std::string>;
using FlagsByCommand = std::map<std::string, std::set<std::string>>;

Words split(const std::string& text, char separator) {
  Words pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

// For each row of the table under that heading, what it has in backquotes or italics.
std::vector<Words> table_under(const std::string& heading) {
  const std::string page = read_file(HINDSIGHT_SOURCE_DIR "/docs/interface.md");
  const std::size_t start = page.find("## " + heading);
  std::vector<Words> rows;
  for (std::string line : split(page.substr(start, page.find("\n## ", start) - start), '\n')) {
    std::ranges::replace(line, '*', '`');
    if (!line.starts_with("| `")) continue;
    const Words pieces = split(line, '`');
    Words& row = rows.emplace_back();
    for (std::size_t piece = 1; piece < pieces.size(); piece += 2) row.push_back(pieces[piece]);
  }
  return rows;
}

FlagsByCommand listed_commands() {
  FlagsByCommand shared;
  for (const Words& row : table_under("Shared flags")) shared[row.front()].insert(row.begin() + 1, row.end());
  FlagsByCommand commands;
  for (const Words& row : table_under("Commands")) {
    for (const std::string& word : std::span(row).subspan(1))
      commands[row.front()].merge(word.starts_with("--") ? std::set{word} : std::set(shared.at(word)));
  }
  return commands;
}

// Reads the command's --help, and those of its subcommands.
void add_real_commands(const std::string& command, FlagsByCommand& commands) {
  Words arguments = split(command, ' ');
  const std::string example = "Example:\n  hindsight " + (command.empty() ? "" : arguments.front());
  arguments.emplace_back("--help");
  const std::string help = run_hindsight(arguments).out;
  ASSERT_THAT(help, testing::HasSubstr(example));
  // Releases of CLI11 differ in their headings and in how far they indent a flag. A description that runs on
  // is indented further than any flag.
  const std::regex command_or_last_spelling("^ {2,12}(?:-[-a-z]+, *)*([-a-z]+)");
  for (const std::string& line : split(help.substr(0, help.find(example)), '\n')) {
    std::smatch found;
    if (!std::regex_search(line, found, command_or_last_spelling)) continue;
    const std::string name = found[1];
    if (!name.starts_with('-')) {
      add_real_commands(command.empty() ? name : fmt::format("{} {}", command, name), commands);
    } else if (name != "--help" && name != "--version") {
      commands[command].insert(name);
    }
  }
}

TEST(Interface, TheListedCommandsAndFlagsAreTheProgramsAndEachHasAnExample) {
  FlagsByCommand real;
  add_real_commands("", real);
  FlagsByCommand listed = listed_commands();
  if (!HINDSIGHT_HAS_VIEWER) listed.erase("view");
  for (const auto& [command, flags] : real)
    EXPECT_THAT(flags, testing::ContainerEq(listed[command])) << command;
  EXPECT_EQ(listed.size(), real.size());
  EXPECT_THAT(run_hindsight({"--version"}).out,
              testing::MatchesRegex("hindsight [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST(Interface, TheListedHeadersAreThoseThatAreInstalled) {
  std::set<std::string> listed;
  for (const Words& row : table_under("Headers")) {
    listed.insert(row.front());
    for (const std::string& part : std::span(row).subspan(1)) listed.insert("hindsight/" + part);
  }
  std::set<std::string> installed;
  for (const std::string& folder : split(HINDSIGHT_PUBLIC_INCLUDES, ':')) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) installed.insert(entry.path().lexically_relative(folder));
    }
  }
  EXPECT_THAT(installed, testing::ContainerEq(listed));
}

}  // namespace
}  // namespace hindsight::test
