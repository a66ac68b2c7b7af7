#pragma once

#include <cassert>
#include <cstddef>
#include <functional>
#include <set>
#include <utility>

#include "replay/keys/model/side_effect.hpp"

namespace hindsight::replay {

// An effect whose removal is predicted. It is out of the state, and its handle stays live until the effect
// comes back or is removed for good.
struct Absence {
  SideEffect effect;  // As it was when it left.
  Seq removed = 0;    // The event that bound it to its key.
  KeyId key_id{};
  IssueRef issue{};  // `issued` is 0 if the key was already resolved.
};

// A source's absences by handle. No handle is both here and in its SideEffects.
class Absences {
 public:
  bool empty() const { return all_.empty(); }
  const CountedMap<Handle, Absence>& all() const { return all_; }

  // Each gives null if there is none, and otherwise a pointer that is valid until the next change.
  const Absence* find(Handle handle) const { return empty() ? nullptr : find_in(all_, handle); }
  const Absence* first_under(const Issue& issue) const { return first_in(by_issue_, issue.issued); }
  const Absence* first_on(Name actor) const { return first_in(by_actor_, actor.id()); }

  bool has_any(const Issue& issue, Name actor) const {
    for (auto each = by_issue_.lower_bound({issue.issued, 0});
         each != by_issue_.end() && each->first == issue.issued; ++each) {
      if (find(each->second)->effect.actor == actor) return true;
    }
    return false;
  }

  // Its handle must not be here.
  void add(Absence absence) {
    const Handle handle = absence.effect.handle;
    assert(!all_.contains(handle));
    by_issue_.emplace(absence.issue.issued, handle);
    by_actor_.emplace(absence.effect.actor.id(), handle);
    all_[handle] = std::move(absence);
  }

  // The handle must be here.
  Absence take(Handle handle) {
    Absence taken = std::move(all_.at(handle));
    all_.erase(handle);
    by_issue_.erase({taken.issue.issued, handle});
    by_actor_.erase({taken.effect.actor.id(), handle});
    return taken;
  }

 private:
  using GroupAndHandle = std::pair<std::uint64_t, Handle>;
  using Index = std::set<GroupAndHandle, std::less<>, CountingAllocator<GroupAndHandle>>;

  const Absence* first_in(const Index& index, std::uint64_t group) const {
    if (empty()) return nullptr;
    const auto found = index.lower_bound(GroupAndHandle{group, 0});
    return found != index.end() && found->first == group ? find(found->second) : nullptr;
  }

  CountedMap<Handle, Absence> all_;
  Index by_issue_;
  Index by_actor_;
};

}  // namespace hindsight::replay
