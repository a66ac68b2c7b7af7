#include "replay/print/rule_pages.hpp"

#include <gmock/gmock.h>

#include "base/error/error.hpp"
#include "tests/replay/support/scene.hpp"

namespace hindsight::replay {
namespace {

TEST(RulePages, EachExampleFiresItsRuleAndNoOther) {
  for (const RuleInfo* rule : all_rules()) {
    const std::vector<Finding> findings = findings_of(Scene::from_trace(rule->example));
    ASSERT_EQ(findings.size(), 1U) << rule->name;
    EXPECT_EQ(findings[0].rule->name, rule->name);
    EXPECT_EQ(findings[0].severity, rule->severity) << rule->name;
  }
}

TEST(RulePages, ADisabledRuleStaysSilent) {
  for (const RuleInfo* rule : all_rules()) {
    EXPECT_THAT(fired(Scene::from_trace(rule->example), {.disabled = {rule}}), testing::IsEmpty());
  }
}

TEST(RulePages, TheManualIsCurrent) {
  EXPECT_TRUE(contents_of("docs/rules.md") == rules_markdown())
      << "run: hindsight rules --markdown > docs/rules.md";
}

TEST(RulePages, EachNameFindsItsRule) {
  for (const RuleInfo* rule : all_rules()) EXPECT_EQ(&rule_named(rule->name), rule);
  EXPECT_THROW(rule_named("missing-rollbacks"), Error);
}

}  // namespace
}  // namespace hindsight::replay
