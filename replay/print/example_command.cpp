#include "base/terminal/shell_word.hpp"
#include "replay/print/triage_output.hpp"

namespace hindsight::replay {

std::string command_for(const Finding& finding, const InputWords& words) {
  const Subject& subject = finding.subject;
  const bool is_of_tick = subject.kind == kTickSubject;
  const bool has_story = is_of_tick || (finding.key() != 0 && !subject.owner.empty());
  std::string command = has_story ? "hindsight explain" : "hindsight verify";
  // A word that starts with a dash would be taken for a flag.
  for (const std::string& input : words.inputs)
    command += " " + shell_word(input.starts_with('-') && input != "-" ? "./" + input : input);
  const auto add = [&](std::string_view flag, std::string_view value) {
    command.append(" ").append(flag).append(value.starts_with('-') ? "=" : " ").append(shell_word(value));
  };
  add("--match", finding.match);
  if (has_story) {
    add("--source", finding.source);
    // A server sees one number from many clients, so there the event alone names the key.
    if (!is_of_tick && subject.owner == finding.source) add("--key", std::to_string(finding.key()));
    add("--at", std::to_string(finding.seq));
  }
  for (const std::string& word : words.flags) command += " " + shell_word(word);
  return command;
}

}  // namespace hindsight::replay
