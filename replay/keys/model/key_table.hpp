#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/containers/queue.hpp"
#include "replay/keys/model/facts.hpp"
#include "replay/keys/model/issue.hpp"

namespace hindsight::replay {

// The latest issue of each of a client's key numbers, and the chains between them. Issuing a key moves the
// others, so keep an IssueRef across events, never a pointer.
class KeyTable {
 public:
  explicit KeyTable(fact::Observer& observer) : observer_(&observer) {}

  const Issue* find(Key key) const {
    return key < slots_.size() && slots_[key] != 0 ? &issues_[slots_[key] - 1] : nullptr;
  }
  Issue* find(Key key) {
    return key < slots_.size() && slots_[key] != 0 ? &issues_[slots_[key] - 1] : nullptr;
  }
  // Null once the number has been issued again.
  const Issue* find(IssueRef ref) const {
    const Issue* issue = find(ref.key);
    return issue != nullptr && issue->issued == ref.issued ? issue : nullptr;
  }

  const KeyClock& clock() const { return clock_; }
  const std::vector<Issue>& issues() const { return issues_; }
  std::size_t waiting() const { return waiting_; }
  // The counter has gone back, so an index may stand for two issues.
  bool restarted() const { return restarted_; }

  // Issues `key` for a window. Throws Error if its chain is too deep.
  Issue& open(Key key, Key parent, const Event& now);
  // The issue that the number means now, which is a new one if the number is new.
  Issue& use(Key key, const Event& now);

  void catch_up(Issue& issue, Seq seq);
  void reject(Issue& issue, Seq seq, Profile profile);
  // The server has been heard from about this key, and so has passed over the older ones.
  void overtake_older(const Issue& issue, const Event& now);
  // Call after changing anything that decides whether a key is waiting.
  void refresh(Issue& issue);
  void forget_all();

  // For a snapshot, which adds parents before their children.
  Issue& restore(Key key, Key parent, Seq issued);
  void restore(const KeyClock& clock) { clock_ = clock; }

 private:
  Issue& replace(Key key, KeyIndex index, const Event& now);
  void link(Issue& child, Key parent);
  void unlink(Issue& issue);
  void mark_resolved(Issue& issue);
  // Calls `enter` on the children of `root`, and on the children of each for which it returns true.
  template <class Enter>
  void descend(const Issue& root, Enter enter);

  fact::Observer* observer_;
  KeyClock clock_;
  std::vector<std::uint16_t> slots_;  // By number: its place in issues_ from 1, or 0.
  std::vector<Issue> issues_;
  Queue<IssueRef> not_overtaken_;
  std::vector<Key> to_visit_;
  std::size_t waiting_ = 0;
  bool restarted_ = false;
};

}  // namespace hindsight::replay
