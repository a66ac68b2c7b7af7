#include "replay/keys/model/key_table.hpp"

#include "base/error/error.hpp"

namespace hindsight::replay {

template <class Enter>
void KeyTable::descend(const Issue& root, Enter enter) {
  if (root.first_child == 0) return;
  to_visit_.assign(1, root.first_child);
  while (!to_visit_.empty()) {
    Issue& issue = *find(to_visit_.back());
    to_visit_.pop_back();
    if (issue.next_sibling != 0) to_visit_.push_back(issue.next_sibling);
    if (enter(issue) && issue.first_child != 0) to_visit_.push_back(issue.first_child);
  }
}

Issue& KeyTable::open(Key key, Key parent, const Event& now) {
  if (!clock_.is_ahead(key)) restarted_ = true;
  Issue& issue = replace(key, clock_.set(key), now);
  issue.window_open = true;
  if (parent != 0 && parent != key) link(issue, parent);
  return issue;
}

Issue& KeyTable::use(Key key, const Event& now) {
  Issue* known = find(key);
  if (known != nullptr && !clock_.is_ahead(key)) return *known;
  return replace(key, clock_.advance(key), now);
}

Issue& KeyTable::restore(Key key, Key parent, Seq issued) {
  Issue& issue = replace(key, clock_.locate(key), {.seq = issued});
  if (parent != 0) link(issue, parent);
  return issue;
}

Issue& KeyTable::replace(Key key, KeyIndex index, const Event& now) {
  Issue* issue = find(key);
  if (issue != nullptr) {
    observer_->on(fact::Reissued{*issue});
    if (issue->waiting) --waiting_;
    unlink(*issue);
    *issue = Issue();
  } else {
    if (key >= slots_.size()) slots_.resize(key + 1U);
    issue = &issues_.emplace_back();
    slots_[key] = static_cast<std::uint16_t>(issues_.size());
  }
  issue->key = key;
  issue->index = index;
  issue->issued = now.seq;
  issue->issued_at = now.time;

  // Without answers nothing else would shorten the queue.
  while (not_overtaken_.size() > kLap && find(not_overtaken_.front()) == nullptr) not_overtaken_.pop();
  not_overtaken_.push(issue->ref());
  return *issue;
}

void KeyTable::link(Issue& child, Key parent) {
  Issue* above = find(parent);
  if (above == nullptr) {
    child.depth = 1;  // Its parent came before the recording did.
    return;
  }
  if (above->depth + 1U >= kMaxChainDepth) {
    throw Error("key {} makes a chain of more than {} dependent keys", child.key, kMaxChainDepth);
  }
  child.parent = parent;
  child.depth = static_cast<std::uint16_t>(above->depth + 1);
  child.ancestor_resolved = above->resolved() || above->ancestor_resolved;
  child.ancestor_rejected = above->rejected != 0 ? above->rejected : above->ancestor_rejected;
  child.next_sibling = above->first_child;
  if (child.next_sibling != 0) find(child.next_sibling)->previous_sibling = child.key;
  above->first_child = child.key;
}

void KeyTable::unlink(Issue& issue) {
  if (issue.previous_sibling != 0) {
    find(issue.previous_sibling)->next_sibling = issue.next_sibling;
  } else if (issue.parent != 0) {
    find(issue.parent)->first_child = issue.next_sibling;
  }
  if (issue.next_sibling != 0) find(issue.next_sibling)->previous_sibling = issue.previous_sibling;
  for (Key next = issue.first_child; next != 0;) {
    Issue& child = *find(next);
    next = child.next_sibling;
    child.parent = child.next_sibling = child.previous_sibling = 0;
  }
}

// Each walk stops where an earlier one passed, so a chain costs its length in all, not for each event.
void KeyTable::mark_resolved(Issue& issue) {
  for (Issue* above = find(issue.parent); above != nullptr && !above->descendant_resolved;
       above = find(above->parent)) {
    above->descendant_resolved = true;
  }
  descend(issue, [](Issue& below) { return !std::exchange(below.ancestor_resolved, true); });
  refresh(issue);
  observer_->on(fact::Resolved{issue});
}

void KeyTable::catch_up(Issue& issue, Seq seq) {
  if (issue.caught_up != 0) return;
  issue.caught_up = seq;
  mark_resolved(issue);
}

void KeyTable::reject(Issue& issue, Seq seq, Profile profile) {
  if (issue.rejected_itself) return;
  issue.rejected_itself = true;
  issue.rejected = seq;
  mark_resolved(issue);

  const bool cascades = profile != Profile::unreal4 || issue.depth != 0;
  descend(issue, [&](Issue& below) {
    const bool informed = below.ancestor_rejected == 0;
    if (informed) below.ancestor_rejected = seq;
    if (!cascades || below.rejected != 0) return informed;
    below.rejected = seq;
    below.descendant_resolved |= below.first_child != 0;
    refresh(below);
    observer_->on(fact::Resolved{below});
    return true;
  });
}

void KeyTable::overtake_older(const Issue& issue, const Event& now) {
  for (; !not_overtaken_.empty() && not_overtaken_.front().issued < issue.issued; not_overtaken_.pop()) {
    const IssueRef ref = not_overtaken_.front();
    Issue& older = *find(ref.key);
    if (older.issued != ref.issued) continue;
    // An answer can be the first sight of a key that is older than the recording.
    if (!restarted_ && older.index > issue.index) return;
    older.overtaken = now.seq;
    older.overtaken_at = now.time;
    if (older.waiting) observer_->on(fact::Overtaken{older});
  }
}

void KeyTable::refresh(Issue& issue) {
  const bool waiting =
      !issue.swept && (issue.unanswered != 0 || (issue.live_until_resolved != 0 && !issue.resolved()));
  if (waiting == issue.waiting) return;
  issue.waiting = waiting;
  if (waiting) {
    ++waiting_;
    observer_->on(fact::BeganWaiting{issue});
  } else {
    --waiting_;
  }
}

void KeyTable::forget_all() {
  for (const Issue& issue : issues_) slots_[issue.key] = 0;
  issues_.clear();
  not_overtaken_ = {};
  waiting_ = 0;
}

}  // namespace hindsight::replay
