#include "replay/print/rule_pages.hpp"

#include <fmt/format.h>

#include <cctype>

#include "base/terminal/text_table.hpp"

namespace hindsight::replay {

namespace {

std::string_view needs_text(Needs needs) {
  switch (needs) {
    case Needs::nothing:
      return "any source";
    case Needs::every_verdict:
      return "a source that has every verdict";
    case Needs::every_event:
      return "a source that is not partial";
    case Needs::both_sides:
      break;
  }
  return "a client and a server, neither partial";
}

std::string as_sentence(std::string_view phrase) {
  std::string sentence = std::string(phrase) + ".";
  sentence.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence.front())));
  return sentence;
}

std::string explanation(const RuleInfo& rule, std::string_view indent, std::string_view emphasis) {
  return fmt::format(
      "{}\n{}\n{}", wrapped(rule.fires_when, indent),
      wrapped(fmt::format("{0}Likely cause:{0} {1}", emphasis, as_sentence(rule.cause)), indent),
      wrapped(fmt::format("{0}Fix:{0} {1}", emphasis, as_sentence(rule.help)), indent));
}

}  // namespace

std::string rule_list_text() {
  TextTable table("lll");
  for (const RuleInfo* rule : all_rules()) {
    const std::string_view first_sentence = rule->fires_when.substr(0, rule->fires_when.find(". "));
    table.add({std::string(rule->name), std::string(to_string(rule->severity)),
               std::string(first_sentence) + (first_sentence.ends_with('.') ? "" : ".")});
  }
  return table.text("") + "\n`hindsight rules NAME` gives a rule's cause, its fix and an example.\n";
}

std::string rule_text(const RuleInfo& rule) {
  return fmt::format("{}: {}, checked on {}\n\n{}\nExample:\n\n{}", rule.name, to_string(rule.severity),
                     needs_text(rule.needs), explanation(rule, "  ", ""), rule.example);
}

std::string rules_markdown() {
  std::string page =
      "# Rules\n\n"
      "What `hindsight verify` checks. [Verifying](verifying.md) defines the terms and the profiles. Each "
      "example is a whole\ntrace that fires its rule. `hindsight rules --markdown` writes this page.\n\n"
      "| rule | severity | checked on |\n| --- | --- | --- |\n";
  for (const RuleInfo* rule : all_rules()) {
    page += fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", rule->name, to_string(rule->severity),
                        needs_text(rule->needs));
  }
  for (const RuleInfo* rule : all_rules()) {
    page += fmt::format("\n## {}\n\n{}\n```json\n{}```\n", rule->name, explanation(*rule, "", "**"),
                        rule->example);
  }
  return page;
}

}  // namespace hindsight::replay
