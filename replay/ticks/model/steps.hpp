#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hindsight/events.hpp>

#include "replay/match/counted.hpp"
#include "replay/ticks/values/value.hpp"

namespace hindsight::replay::ticks {

using Tick = std::uint64_t;

// One time that a tick was simulated.
struct Step {
  Tick tick = 0;
  Seq seq = 0;
  double time = 0;
  Value input{};
  Value before{};
  Value after{};

  bool starts_like(const Step& other) const { return before == other.before && input == other.input; }
  // No deterministic simulation could have made both.
  bool contradicts(const Step& other) const { return starts_like(other) && after != other.after; }
};

struct Confirmation {
  Tick tick = 0;
  Seq seq = 0;
  double time = 0;
  Value state{};  // May be absent.
};

// One source's steps of one tick.
struct TickSteps {
  static constexpr std::size_t kMostEarlier = 64;

  Step latest{};
  CountedVector<Step> earlier{};  // Only those that differed from the next.

  // Returns false if there was no room to remember the step that this one replaces.
  bool add(Step step) {
    const bool is_news = !step.starts_like(latest) || step.after != latest.after;
    const bool has_room = earlier.size() < kMostEarlier;
    if (is_news && has_room) earlier.push_back(std::move(latest));
    latest = std::move(step);
    return !is_news || has_room;
  }

  // The oldest for which `holds` is true, or null.
  template <class Predicate>
  const Step* find(Predicate holds) const {
    const auto found = std::ranges::find_if(earlier, holds);
    if (found != earlier.end()) return &*found;
    return holds(latest) ? &latest : nullptr;
  }

  // The oldest of these steps that is `related` to one of the other's, and that one. Both are null if none
  // is.
  std::pair<const Step*, const Step*> find_pair(const TickSteps& other,
                                                bool (Step::*related)(const Step&) const) const {
    const Step* theirs = nullptr;
    const Step* ours = find([&](const Step& own) {
      theirs = other.find([&](const Step& each) { return (each.*related)(own); });
      return theirs != nullptr;
    });
    return {ours, theirs};
  }
};

// A tick that its source is done with, as it is compared with other sources'.
struct SettledTick {
  TickSteps steps{};
  Seq confirmed = 0;       // The event that confirmed it, if any did.
  bool is_final = false;   // Its latest input stands, and no later step can be missing from the recording.
  bool overruled = false;  // It was confirmed with a state that the source had not predicted.
  Value result{};          // What the source took for its result. Absent if only a later tick's is known.

  Tick tick() const { return steps.latest.tick; }
};

}  // namespace hindsight::replay::ticks
