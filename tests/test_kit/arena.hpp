#pragma once

#include <gmock/gmock.h>

#include <sstream>
#include <stdexcept>
#include <string>

#include <hindsight/test_kit.hpp>

namespace hindsight::test_kit {

namespace hp = prediction;

// A small correct game, and a scenario in which bots play it on a hostile network.
class Arena : public testing::Test {
 protected:
  Arena();

  Report play(std::uint64_t seed = 1) const { return Match(rules, scenario, seed).play(); }
  // A network with no faults, and nobody who acts unless the test does.
  void calm_down();
  // Makes `dash` start a trail that it never undoes.
  void forget_undo();

  hp::Rulebook rules;
  hp::AttributeId mana;
  hp::TagId stunned;
  hp::EffectId cost, stun, regeneration;
  hp::AbilityId dash, cast;
  Scenario scenario;
};

inline std::string text_of(const Report& report) { return (std::ostringstream() << report).str(); }

inline auto throws(const std::string& words) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(words));
}

inline auto is_one_saying(const std::string& words) {
  return testing::ElementsAre(testing::HasSubstr(words));
}

}  // namespace hindsight::test_kit
