#pragma once

#include <string>
#include <vector>

#include <hindsight/test_kit/checks.hpp>

#include "replay/keys/model/source_model.hpp"
#include "test_kit/verifier/coverage.hpp"

namespace hindsight::test_kit {

// By attribute: what its limits have cut from the changes to its base in this frame.
using Overshoots = replay::SmallNameMap<double>;

// Answers one invariant's questions about one actor from replay's fold, and notes what was asked. Its
// arguments must outlive it.
class RebuiltActor final : public ActorState {
 public:
  RebuiltActor(const replay::SourceModel& model, Name actor, const Overshoots& overshoots, Questions& asked,
               NameSet& matched_tags);

  // False only if the invariant applies to the actor, and does not hold.
  bool satisfies(const Invariant& invariant);
  // What the invariant reads: "mana is 0, dash is running".
  std::string describe(const Invariant& invariant);

  std::string_view name() const override { return name_.text(); }
  std::string_view source() const override { return model_.name().text(); }
  double base(std::string_view attribute) const override;
  double value(std::string_view attribute) const override;
  double unclamped(std::string_view attribute) const override;
  bool has_tag(std::string_view tag) const override;
  std::size_t effects(std::string_view effect) const override;
  std::size_t running(std::string_view ability) const override;

 private:
  // Null if the actor has no recorded base of that name.
  const std::pair<const Name, replay::Attribute>* find(std::string_view attribute) const;
  double answer(std::string_view prefix, std::string_view attribute, double value) const;
  void say(std::string words) const;

  const replay::SourceModel& model_;
  Name name_;
  const replay::Actor* actor_;  // Null if it has only run abilities.
  const Overshoots& overshoots_;
  Questions& asked_;
  NameSet& matched_tags_;
  mutable bool lacks_attribute_ = false;
  bool is_describing_ = false;
  mutable std::vector<std::string> answers_;
};

// The attribute with that base, and with no minimum or maximum.
replay::Attribute without_limits(replay::Attribute attribute, double base);

}  // namespace hindsight::test_kit
