#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/keys/model/issue.hpp"

namespace hindsight::replay {

inline constexpr std::uint64_t kNoOrder = std::numeric_limits<std::uint64_t>::max();

// An active effect, or a live predicted action.
struct SideEffect {
  Handle handle = 0;
  Seq applied = 0;
  Name name{};
  Name actor{};
  KeyId key_id{};
  Seq issued = 0;  // Of the issue that it is bound to. 0 unless it is a prediction under a usable key.
  std::uint64_t order = kNoOrder;
  Key key = 0;
  bool server_key = false;
  bool is_action = false;
  Origin origin{};
  UndoOn undo_on{};
  SmallVector<Modifier, 1> modifiers;  // None for a periodic effect.
  SmallVector<Name, 2> tags;
  SmallVector<Name, 1> cues;

  IssueRef issue() const { return {key, issued}; }
};

// A source's side effects by handle. Records are reused, so a steady stream allocates nothing.
class SideEffects {
 public:
  const SideEffect* find(Handle handle) const {
    const auto* found = find_in(live_, handle);
    return found != nullptr ? found->get() : nullptr;
  }

  std::size_t size() const { return live_.size(); }

  // Null if `handle` is live already. The caller sets every other field.
  SideEffect* add(Handle handle) {
    if (spare_.empty()) spare_.push_back(std::make_unique<SideEffect>());
    const auto [added, is_new] = live_.try_emplace(handle, std::move(spare_.back()));
    if (!is_new) return nullptr;
    spare_.pop_back();
    added->second->handle = handle;
    return added->second.get();
  }

  // `handle` must be live.
  void remove(Handle handle) {
    const auto found = live_.find(handle);
    spare_.push_back(std::move(found->second));
    live_.erase(found);
  }

  std::vector<const SideEffect*> oldest_first() const {
    std::vector<const SideEffect*> all;
    all.reserve(live_.size());
    for (const auto& entry : live_) all.push_back(entry.second.get());
    std::sort(all.begin(), all.end(), [](const auto* a, const auto* b) { return a->applied < b->applied; });
    return all;
  }

 private:
  boost::unordered_flat_map<Handle, std::unique_ptr<SideEffect>> live_;
  std::vector<std::unique_ptr<SideEffect>> spare_;
};

}  // namespace hindsight::replay
