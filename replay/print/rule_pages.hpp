#pragma once

#include <string>

#include "replay/verify/match_verifier.hpp"

// The manual of rules, made from their RuleInfo.
namespace hindsight::replay {

std::string rule_list_text();
std::string rule_text(const RuleInfo& rule);
// The whole of docs/rules.md.
std::string rules_markdown();

}  // namespace hindsight::replay
