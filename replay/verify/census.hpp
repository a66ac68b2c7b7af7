#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "replay/check/model.hpp"
#include "replay/ticks/tick_model.hpp"
#include "replay/verify/source_summary.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

// What one source's events were, whatever any model made of them.
struct Census {
  CheckedSource* source = nullptr;
  std::uint64_t events = 0;
  std::uint64_t judged = 0;    // Those that are not mere remarks.
  std::uint64_t of_ticks = 0;  // Of those judged.
  std::uint64_t steps = 0;
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  std::uint64_t unknown = 0;
  // The first few of each.
  std::vector<Name> unknown_types;
  std::vector<Name> unknown_traits;

  static void note(std::vector<Name>& names, Name name) {
    constexpr std::size_t kNamed = 5;
    if (names.size() < kNamed && std::ranges::find(names, name) == names.end()) names.push_back(name);
  }

  bool has_only_ticks() const { return of_ticks != 0 && of_ticks == judged; }
  bool is_subject_to(const RuleInfo& rule) const {
    if (rule.judges == Judges::ticks) return of_ticks != 0;
    return rule.judges == Judges::any_recording || !has_only_ticks();
  }

  void count(const EventBody& body) {
    ++events;
    steps += std::holds_alternative<event::TickSimulated>(body) ? 1 : 0;
    confirmed += std::holds_alternative<event::ActivationConfirmed>(body) ? 1 : 0;
    rejected += std::holds_alternative<event::ActivationRejected>(body) ? 1 : 0;
    if (!class_of(body).remark) {
      ++judged;
      of_ticks += is_about_ticks(body) ? 1 : 0;
    } else if (const auto* strange = std::get_if<event::Unknown>(&body)) {
      ++unknown;
      note(unknown_types, strange->type);
    } else if (const auto* started = std::get_if<event::SourceStarted>(&body)) {
      for (const Name trait : started->traits) {
        if (!Traits().set(trait.text())) note(unknown_traits, trait);
      }
    }
  }
};

// Call it once the models have finished. It takes the source's skipped checks, and leaves it none.
SourceSummary summary_of(const CheckedMatch& match, CheckedSource& source, const Census& census);
// For a source that was pruned whole. No rule has judged it, and the others could not be compared with it.
SourceSummary summary_of_pruned(Name name);

}  // namespace hindsight::replay
