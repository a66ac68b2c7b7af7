#include "replay/keys/model/key_table.hpp"

#include <algorithm>
#include <cassert>

namespace hindsight::replay {
namespace {

// Half of an index is enough, since the latest issues of all numbers lie close together.
std::uint64_t packed_request(KeyIndex index, Name ability) {
  return static_cast<std::uint64_t>(index) << 32U | ability.id();
}

}  // namespace

template <class Enter>
void KeyTable::descend(const Issue& root, Enter enter) {
  if (root.chain.first_child == 0) return;
  to_visit_.assign(1, root.chain.first_child);
  while (!to_visit_.empty()) {
    Issue& issue = *find(to_visit_.back());
    to_visit_.pop_back();
    if (issue.chain.next_sibling != 0) to_visit_.push_back(issue.chain.next_sibling);
    if (enter(issue) && issue.chain.first_child != 0) to_visit_.push_back(issue.chain.first_child);
  }
}

Issue& KeyTable::open(Key key, Key parent, const Event& now) {
  if (!clock_.is_ahead(key)) went_back_ = true;
  Issue& issue = replace(key, clock_.set(key), now);
  issue.window_open = true;
  if (parent != 0 && parent != key) link(issue, parent);
  return issue;
}

Issue& KeyTable::use(Key key, const Event& now) {
  Issue* known = find(key);
  if (known != nullptr && !known->is_void && !clock_.is_ahead(key)) return *known;
  return replace(key, clock_.advance(key), now);
}

Issue& KeyTable::restore(Key key, Key parent, KeyIndex index, Seq issued, bool is_void) {
  Issue& issue = replace(key, index, {.seq = issued});
  issue.is_void = is_void;
  if (is_void) of_this_world_.pop_back();
  if (parent != 0) link(issue, parent);
  return issue;
}

Issue& KeyTable::replace(Key key, KeyIndex index, const Event& now) {
  Issue* issue = find(key);
  if (issue != nullptr) {
    observer_->on(fact::Reissued{*issue});
    if (issue->waiting) stop_waiting(*issue);
    if (issue->is_void) of_this_world_.push_back(key);
    const bool may_get_late_answer = issue->is_void && issue->may_get_late_answer;
    unlink(*issue);
    *issue = Issue();
    issue->may_get_late_answer = may_get_late_answer;
  } else {
    of_this_world_.push_back(key);
    if (key >= slots_.size()) slots_.resize(key + 1U);
    issue = &issues_.emplace_back();
    slots_[key] = static_cast<std::uint16_t>(issues_.size());
  }
  issue->key = key;
  issue->index = index;
  issue->issued = now.seq;
  issue->issued_at = now.time;

  const auto enqueue = [&](Queue<IssueRef>& queue) {
    // Without answers nothing else would shorten the queue.
    while (queue.size() > kLap && find(queue.front()) == nullptr) queue.pop();
    queue.push(issue->ref());
  };
  enqueue(not_overtaken_);
  if (status_->traits.cumulative_acks) enqueue(not_covered_);
  return *issue;
}

void KeyTable::link(Issue& child, Key parent) {
  Issue* above = find(parent);
  if (above == nullptr || above->is_void) {
    child.chain.depth = 1;  // Its parent came before the recording did, or before this world.
    return;
  }
  if (above->chain.depth + 1U >= kMaxChainDepth) {
    throw PastLimit("key {} makes a chain of more than {} dependent keys", child.key, kMaxChainDepth);
  }
  child.chain.parent = parent;
  child.chain.depth = static_cast<std::uint16_t>(above->chain.depth + 1);
  child.chain.ancestor_resolved = above->resolved() || above->chain.ancestor_resolved;
  child.chain.ancestor_rejected = above->rejected != 0 ? above->rejected : above->chain.ancestor_rejected;
  child.chain.next_sibling = above->chain.first_child;
  if (child.chain.next_sibling != 0) find(child.chain.next_sibling)->chain.previous_sibling = child.key;
  above->chain.first_child = child.key;
}

void KeyTable::unlink(Issue& issue) {
  if (issue.chain.previous_sibling != 0) {
    find(issue.chain.previous_sibling)->chain.next_sibling = issue.chain.next_sibling;
  } else if (issue.chain.parent != 0) {
    find(issue.chain.parent)->chain.first_child = issue.chain.next_sibling;
  }
  if (issue.chain.next_sibling != 0)
    find(issue.chain.next_sibling)->chain.previous_sibling = issue.chain.previous_sibling;
  for (Key next = issue.chain.first_child; next != 0;) {
    Issue& child = *find(next);
    next = child.chain.next_sibling;
    child.chain.parent = child.chain.next_sibling = child.chain.previous_sibling = 0;
  }
}

// Each walk stops where an earlier one passed, so a chain costs its length in all, not for each event.
void KeyTable::mark_resolved(Issue& issue) {
  for (Issue* above = find(issue.chain.parent); above != nullptr && !above->chain.descendant_resolved;
       above = find(above->chain.parent)) {
    above->chain.descendant_resolved = true;
  }
  descend(issue, [](Issue& below) { return !std::exchange(below.chain.ancestor_resolved, true); });
  refresh(issue);
  observer_->on(fact::Resolved{issue});
}

void KeyTable::catch_up(Issue& issue, Seq seq) {
  if (issue.caught_up != 0) return;
  issue.caught_up = seq;
  newest_caught_up_ = std::max(newest_caught_up_, issue.issued);
  mark_resolved(issue);
}

Issue* KeyTable::next_covered_by(KeyIndex index, Seq issued) {
  for (; !not_covered_.empty(); not_covered_.pop()) {
    const IssueRef ref = not_covered_.front();
    Issue& oldest = *find(ref.key);
    if (oldest.issued != ref.issued || oldest.is_void || oldest.caught_up != 0) continue;
    const bool is_covered = went_back_ ? oldest.issued <= issued : oldest.index <= index;
    return is_covered ? &oldest : nullptr;
  }
  return nullptr;
}

void KeyTable::waive(Issue& issue, Request& request) {
  if (!request.is_open()) return;
  assert(issue.owed.verdicts != 0);
  request.waived = true;
  --issue.owed.verdicts;
  refresh(issue);
}

void KeyTable::end_world() {
  for (const Key key : std::exchange(of_this_world_, {})) {
    Issue& issue = *find(key);
    issue.may_get_late_answer = issue.waiting;
    for (Request& request : issue.requests) waive(issue, request);
    issue.is_void = true;
    issue.cues.clear();
    issue.stacks.clear();
    refresh(issue);
  }
  not_overtaken_ = {};
  clock_.allow_restart();
}

void KeyTable::reject(Issue& issue, Seq seq) {
  if (issue.rejected_itself) return;
  issue.rejected_itself = true;
  issue.rejected = seq;
  mark_resolved(issue);

  const bool cascades = status_->profile != Profile::unreal4 || issue.chain.depth != 0;
  descend(issue, [&](Issue& below) {
    const bool informed = below.chain.ancestor_rejected == 0;
    if (informed) below.chain.ancestor_rejected = seq;
    if (!cascades || below.rejected != 0) return informed;
    below.rejected = seq;
    below.chain.descendant_resolved |= below.chain.first_child != 0;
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
    if (!went_back_ && older.index > issue.index) return;
    older.overtaken = now.seq;
    older.overtaken_at = now.time;
    if (older.waiting) observer_->on(fact::Overtaken{older});
  }
}

void KeyTable::refresh(Issue& issue) {
  const bool waiting = !issue.swept && !issue.is_void &&
                       (issue.owed.verdicts != 0 || (issue.owed.undos_on_resolve != 0 && !issue.resolved()));
  if (waiting == issue.waiting) return;
  if (!waiting) return stop_waiting(issue);
  issue.waiting = true;
  issue.place_among_waiting = static_cast<std::uint16_t>(waiting_.size());
  waiting_.push_back(issue.key);
  observer_->on(fact::BeganWaiting{issue});
}

void KeyTable::stop_waiting(Issue& issue) {
  assert(waiting_[issue.place_among_waiting] == issue.key);
  waiting_[issue.place_among_waiting] = waiting_.back();
  find(waiting_.back())->place_among_waiting = issue.place_among_waiting;
  waiting_.pop_back();
  issue.waiting = false;
}

void KeyTable::forget_all() {
  for (const Issue& issue : issues_) slots_[issue.key] = 0;
  issues_.clear();
  not_overtaken_ = {};
  not_covered_ = {};
  of_this_world_.clear();
  waiting_.clear();
}

bool KeyTable::was_requested(KeyIndex index, Name ability) const {
  const Issue* issue = find(KeyId{{}, index}.number());
  if (issue == nullptr) return std::ranges::binary_search(retired_requests_, packed_request(index, ability));
  const Request* request = issue->index == index ? issue->request_for(ability) : nullptr;
  return request != nullptr && request->sent != 0;
}

void KeyTable::retire() {
  KeyTable retired(*status_, *observer_);
  retired.restore(clock_, went_back_);
  retired.newest_caught_up_ = newest_caught_up_;
  for (const Issue& issue : issues_) {
    for (const Request& request : issue.requests) {
      if (request.sent != 0)
        retired.retired_requests_.push_back(packed_request(issue.index, request.ability));
    }
  }
  std::ranges::sort(retired.retired_requests_);
  retired.retired_requests_.shrink_to_fit();
  *this = std::move(retired);
}

}  // namespace hindsight::replay
