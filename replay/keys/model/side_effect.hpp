#pragma once

#include <cassert>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/check/concerns.hpp"
#include "replay/keys/model/issue.hpp"

namespace hindsight::replay {

inline constexpr std::uint64_t kNoOrder = std::numeric_limits<std::uint64_t>::max();

// How long an effect should last, from the earliest time at which it can have begun.
struct Term {
  double start = 0;
  double seconds = 0;  // 0 if that is not known.

  double end() const { return start + seconds; }
};

// An active effect, or a live predicted action.
struct SideEffect {
  Handle handle = 0;
  Seq applied = 0;
  Name name{};
  Name actor{};
  KeyId key_id{};
  Seq issued = 0;  // Of the issue that it is bound to. 0 unless it is a prediction under a usable key.
  // Of two overrides of one attribute, the lesser rank wins.
  std::pair<std::uint64_t, Seq> rank{};
  Term term{};
  // It began as the server's, and a prediction has restated it. The prediction owes no removal.
  bool is_stack = false;
  bool is_restated = false;  // It was already live when this event applied it.
  Seq replicated = 0;        // When the server's word on it last came.
  Seq restored = 0;          // When it came back from a predicted removal, unless it was restated since.
  IssueRef earlier_issue{};  // Of the prediction that it restates, if that was under another key.
  Key key = 0;
  bool server_key = false;
  bool is_action = false;
  Origin origin{};
  UndoOn undo_on{};
  SmallVector<Modifier, 1> modifiers;  // None for a periodic effect.
  SmallVector<Name, 2> tags;
  SmallVector<Name, 1> cues;

  std::size_t place_on_actor = 0;  // In SideEffects::on_actor().

  IssueRef issue() const { return {key, issued}; }
  // For a finding about it.
  Concerns concerns(std::string_view variant = {}) const {
    return is_action ? Concerns{.action = name, .variant = variant}
                     : Concerns{.effect = name, .variant = variant};
  }
};

// A source's side effects by handle. Records are reused, so a steady stream allocates nothing.
class SideEffects {
 public:
  const SideEffect* find(Handle handle) const {
    const auto* found = find_in(live_, handle);
    return found != nullptr ? found->get() : nullptr;
  }

  std::size_t size() const { return live_.size(); }

  SideEffect* find(Handle handle) {
    const auto* found = find_in(live_, handle);
    return found != nullptr ? found->get() : nullptr;
  }

  // Those of one actor, in no order. It is valid until the next change.
  std::span<SideEffect* const> on_actor(Name actor) const {
    const auto* found = find_in(by_actor_, actor);
    return found != nullptr ? std::span(*found) : std::span<SideEffect* const>();
  }

  // `handle` must not be live. The record has no modifiers, tags or cues, and the caller sets the other
  // fields.
  SideEffect& add(Handle handle, Name actor) {
    if (spare_.empty()) spare_.push_back(make_counted<SideEffect>());
    SideEffect& added = *spare_.back();
    [[maybe_unused]] const bool is_new = live_.try_emplace(handle, std::move(spare_.back())).second;
    assert(is_new);
    spare_.pop_back();
    purge_.when_due(by_actor_, [](const auto& entry) { return entry.second.empty(); });
    CountedVector<SideEffect*>& siblings = by_actor_[actor];
    added.handle = handle;
    added.actor = actor;
    added.place_on_actor = siblings.size();
    added.modifiers.clear();
    added.tags.clear();
    added.cues.clear();
    siblings.push_back(&added);
    return added;
  }

  // `handle` must be live.
  void remove(Handle handle) {
    const auto found = live_.find(handle);
    assert(found != live_.end());
    CountedVector<SideEffect*>& siblings = by_actor_.find(found->second->actor)->second;
    const std::size_t place = found->second->place_on_actor;
    siblings[place] = siblings.back();
    siblings[place]->place_on_actor = place;
    siblings.pop_back();
    spare_.push_back(std::move(found->second));
    live_.erase(found);
  }

  // The actor must have none left.
  void forget_actor(Name actor) {
    assert(on_actor(actor).empty());
    by_actor_.erase(actor);
  }

  std::vector<const SideEffect*> oldest_first() const {
    std::vector<const SideEffect*> all;
    all.reserve(live_.size());
    for (const auto& entry : live_) all.push_back(entry.second.get());
    std::sort(all.begin(), all.end(), [](const auto* a, const auto* b) { return a->applied < b->applied; });
    return all;
  }

 private:
  CountedMap<Handle, CountedPointer<SideEffect>> live_;
  NameMap<CountedVector<SideEffect*>> by_actor_;
  CountedVector<CountedPointer<SideEffect>> spare_;
  Purge purge_;
};

}  // namespace hindsight::replay
