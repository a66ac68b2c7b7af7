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
  // Both arguments must outlive it.
  KeyTable(const SourceStatus& status, fact::Observer& observer) : status_(&status), observer_(&observer) {}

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
  std::span<const Issue> issues() const { return issues_; }
  // The keys that are waiting, in no order.
  std::span<const Key> waiting() const { return waiting_; }
  bool has_any_caught_up() const { return newest_caught_up_ != 0; }
  // Whether a newer key of its world has caught up.
  bool has_newer_caught_up(const Issue& issue) const { return newest_caught_up_ > issue.issued; }
  // The counter has gone back with no end of a world, so an index may stand for two issues.
  bool went_back() const { return went_back_; }

  // Whether that ability was requested under that issue, if it is the latest of its number.
  bool was_requested(KeyIndex index, Name ability) const;

  // Issues `key` for a window. Throws PastLimit if its chain is too deep.
  Issue& open(Key key, Key parent, const Event& now);
  // The issue that the number means now, which is a new one if the number is new.
  Issue& use(Key key, const Event& now);

  void catch_up(Issue& issue, Seq seq);
  // Under cumulative acknowledgements: the oldest key, up to `index`, that has yet to catch up, or null.
  Issue* next_covered_by(KeyIndex index, Seq issued);
  void reject(Issue& issue, Seq seq);
  // The request is owed no verdict from here on.
  void waive(Issue& issue, Request& request);
  // Voids every key, and lets the counter start again.
  void end_world();
  // The server has been heard from about this key, and so has passed over the older ones.
  void overtake_older(const Issue& issue, const Event& now);
  // Call after changing anything that decides whether a key is waiting.
  void refresh(Issue& issue);
  // After a gap, nothing that was known of a key can be trusted.
  void forget_all();
  // As forget_all(), but it frees the memory, and was_requested() goes on answering.
  void retire();

  // For a snapshot, which adds parents before their children.
  Issue& restore(Key key, Key parent, KeyIndex index, Seq issued, bool is_void);
  void restore(const KeyClock& clock, bool went_back) {
    clock_ = clock;
    went_back_ = went_back;
  }

 private:
  Issue& replace(Key key, KeyIndex index, const Event& now);
  void link(Issue& child, Key parent);
  void unlink(Issue& issue);
  void stop_waiting(Issue& issue);
  void mark_resolved(Issue& issue);
  // Calls `enter` on the children of `root`, and on the children of each for which it returns true.
  template <class Enter>
  void descend(const Issue& root, Enter enter);

  const SourceStatus* status_;
  fact::Observer* observer_;
  KeyClock clock_;
  CountedVector<std::uint16_t> slots_;  // By number: its place in issues_ from 1, or 0.
  CountedVector<Issue> issues_;
  CountedVector<std::uint64_t> retired_requests_;  // Sorted.
  Queue<IssueRef> not_overtaken_;
  std::vector<Key> to_visit_;
  Queue<IssueRef> not_covered_;  // Only under cumulative acknowledgements.
  std::vector<Key> of_this_world_;
  std::vector<Key> waiting_;
  Seq newest_caught_up_ = 0;  // When that key was issued.
  bool went_back_ = false;
};

}  // namespace hindsight::replay
