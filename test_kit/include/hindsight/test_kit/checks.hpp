#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/events.hpp>

namespace hindsight::test_kit {

// One actor on one source, as replay has rebuilt it from the events. On a client it includes what is
// predicted. It is valid only during the call that is given it.
class ActorState {
 public:
  ActorState(const ActorState&) = delete;
  ActorState& operator=(const ActorState&) = delete;

  virtual std::string_view name() const = 0;
  virtual std::string_view source() const = 0;

  // An invariant that reads an attribute does not apply to an actor that lacks it.
  virtual double base(std::string_view attribute) const = 0;
  virtual double value(std::string_view attribute) const = 0;
  // What value() would be if the attribute had had no minimum or maximum during this frame. Paying 30 out of
  // 10 leaves a value of 0, and this at -20.
  virtual double unclamped(std::string_view attribute) const = 0;

  // A tag matches itself and everything below it.
  virtual bool has_tag(std::string_view tag) const = 0;
  // How many are active. A predicted effect and the server's copy of it are two.
  virtual std::size_t effects(std::string_view effect) const = 0;
  virtual std::size_t running(std::string_view ability) const = 0;

 protected:
  ActorState() = default;
  ~ActorState() = default;
};

// Something that must be true of an actor. Its first breach on each source and actor is an error of the rule
// "invariant".
struct Invariant {
  std::string name{};
  // It is called many times, also on states in the middle of a frame, and must depend only on its argument.
  std::function<bool(const ActorState& actor)> holds{};
  std::string actor{};         // Empty for every actor.
  std::optional<Role> side{};  // Empty for both.
  // Otherwise it may be false in the middle of a frame, which no player sees, if it holds again by the end.
  bool after_every_event = false;
};

// What a recording is held to. Errors, skipped checks and an incomplete recording fail it. Warnings are only
// counted, since a correct game on a bad network has some.
struct Checks {
  std::vector<Invariant> invariants{};
  // Rules whose warnings fail too. "warning" stands for all of them.
  std::vector<std::string> fail_on{"prediction-skipped"};
  // Rules and invariants that may go unchecked. The report still says so.
  std::vector<std::string> may_skip{};
  // Rules that are left out.
  std::vector<std::string> disabled{};
  // Only clients are recorded, or only servers, so the rules that compare the two may go unchecked.
  bool one_sided = false;
  // In seconds, as `hindsight verify --timeout`.
  double timeout = 5;
};

}  // namespace hindsight::test_kit
