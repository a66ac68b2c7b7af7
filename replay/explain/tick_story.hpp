#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/check/finding.hpp"
#include "replay/check/verify_options.hpp"
#include "replay/explain/timeline_list.hpp"

namespace hindsight::replay {

// An event in a tick's story.
struct TickEvent {
  enum class Kind : std::uint8_t { run, confirmation, cue };

  Kind kind{};
  Evidence event{};
  double aligned_time = 0;  // On the match's one clock.
  std::uint64_t tick = 0;   // A confirmation's may be a later one.
  // JSON. A confirmation has only `after`, which is its state, and only if that is of the story's tick.
  std::string input{};
  std::string before{};
  std::string after{};
  std::uint64_t rollback_depth = 0;  // Of the rollback that a run was part of. 0 if it was the first.
  // The place of the run that it is compared with: for a run, the one before it; for a confirmation, its
  // source's latest.
  std::optional<std::size_t> against{};
};

// One tick of one timeline, on every side.
struct TickStory {
  static constexpr std::size_t kMostOfASource = 100;

  std::string match{};
  std::uint64_t tick = 0;
  std::string timeline{};
  std::string client{};             // As TimelineEntry::owner.
  std::vector<TickEvent> events{};  // By aligned time.
  std::uint64_t left_out = 0;       // Events beyond kMostOfASource.
  bool has_clock = true;
  std::vector<Finding> findings{};  // Those that are about the tick or cite one of its events, narrated.
};

struct TickQuery {
  std::uint64_t tick = 0;
  std::optional<std::string> timeline{};
  std::optional<std::size_t> source{};  // Only the timelines that this source has.
  Name client{};                        // Only this client's timelines.

  // Whether the timeline is one that was asked for, whether or not it reaches the tick.
  bool fits(const TimelineEntry& entry) const;
};

// A story for each of the timelines that fit the query and reach the tick. Throws Error, with what there is
// to choose from, if there is none or there are too many to read.
std::vector<TickStory> tell_tick_stories(const Match& match, std::span<const TimelineEntry> timelines,
                                         const TickQuery& query, const VerifyOptions& options = {});

}  // namespace hindsight::replay
