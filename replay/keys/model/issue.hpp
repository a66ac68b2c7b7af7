#pragma once

#include <cstddef>
#include <cstdint>

#include <hindsight/events.hpp>

#include "replay/keys/model/key_clock.hpp"
#include "replay/match/name_map.hpp"

namespace hindsight::replay {

using Handle = std::uint64_t;

// Past these a source is not replayed any further. They bound the work that one event can cause.
inline constexpr std::size_t kMaxChainDepth = 4096;
inline constexpr std::size_t kMaxItemsPerKey = 4096;  // Requests, cues, stacks or data slots, each.

// Names an issue without pointing at it, since its number may come round again.
struct IssueRef {
  Key key = 0;
  Seq issued = 0;
};

// Here and below, a Seq of 0 means that it has not happened.
struct Request {
  Name actor{};
  Name ability{};
  Seq sent = 0;  // 0 if only its verdict was seen.
  Seq answered = 0;
  bool accepted = false;
  bool waived = false;  // It is owed no verdict: its actor is gone, or a catch-up answered it.

  bool is_open() const { return sent != 0 && answered == 0 && !waived; }
};

// A key's part in an effect that is not its alone: it restated the server's, or another key has restated it.
struct Stack {
  Handle handle = 0;
  Seq predicted = 0;
};

struct PredictedCue {
  Name actor{};
  Name cue{};
  CuePhase phase{};
  Seq played = 0;
};

// One life of a client's key: from when it is issued until its number is issued again.
struct Issue {
  // Its place among the keys that depend on one another. A Key of 0 is none.
  struct Chain {
    Key parent = 0;
    Key first_child = 0;
    Key next_sibling = 0;
    Key previous_sibling = 0;
    std::uint16_t depth = 0;
    bool ancestor_resolved = false;
    bool descendant_resolved = false;
    Seq ancestor_rejected = 0;
  };

  // How much is outstanding under it.
  struct Owed {
    std::uint32_t verdicts = 0;
    std::uint32_t undos_on_resolve = 0;
    std::uint32_t undos_on_reject = 0;
  };

  Key key = 0;
  KeyIndex index = 0;
  Seq issued = 0;
  double issued_at = 0;
  Chain chain;
  Owed owed;

  bool window_open = false;
  Seq window_closed = 0;

  bool waiting = false;
  std::uint16_t place_among_waiting = 0;  // In KeyTable::waiting().
  Seq overtaken = 0;                      // The first verdict or catch-up of a newer key.
  double overtaken_at = 0;

  Seq caught_up = 0;
  Seq rejected = 0;
  bool rejected_itself = false;  // By a verdict or a sweep, not only by the cascade.
  bool swept = false;
  bool is_void = false;  // Its world has ended.
  // This issue, if it is void, or else the one before it, was still waiting when its world ended.
  bool may_get_late_answer = false;

  SmallVector<Request, 1> requests;
  SmallVector<PredictedCue, 1> cues;
  // Oldest first. The last is live; others may have ended.
  SmallVector<Handle, 3> predictions;
  CountedVector<Stack> stacks;

  IssueRef ref() const { return {key, issued}; }
  bool resolved() const { return caught_up != 0 || rejected != 0; }
  // The first event that resolved it.
  Seq resolution() const {
    return caught_up != 0 && (rejected == 0 || caught_up < rejected) ? caught_up : rejected;
  }
  bool is_due(UndoOn undo_on) const { return undo_on == UndoOn::reject ? rejected != 0 : resolved(); }

  const Request* request_for(Name ability) const {
    for (const Request& request : requests) {
      if (request.ability == ability) return &request;
    }
    return nullptr;
  }
};

}  // namespace hindsight::replay
