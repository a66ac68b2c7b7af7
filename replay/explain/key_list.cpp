#include "replay/explain/key_list.hpp"

#include <algorithm>
#include <array>
#include <variant>

namespace hindsight::replay {

namespace {

// The outcome that an event gives its key, if any.
KeyOutcome outcome_from(const EventBody& body) {
  if (std::holds_alternative<event::ActivationRejected>(body) ||
      std::holds_alternative<event::ActivationRefused>(body)) {
    return KeyOutcome::rejected;
  }
  if (std::holds_alternative<event::ActivationConfirmed>(body) ||
      std::holds_alternative<event::ActivationAccepted>(body)) {
    return KeyOutcome::confirmed;
  }
  if (const auto* swept = std::get_if<event::KeySwept>(&body)) {
    if (swept->outcome == SweepOutcome::dropped) return KeyOutcome::dropped;
    return swept->outcome == SweepOutcome::rejected ? KeyOutcome::rejected : KeyOutcome::caught_up;
  }
  const auto* closed = std::get_if<event::WindowClosed>(&body);
  const bool acknowledged =
      std::holds_alternative<event::KeyCaughtUp>(body) || (closed != nullptr && closed->client);
  return acknowledged ? KeyOutcome::caught_up : KeyOutcome::pending;
}

// A catch-up says only that the server has seen the key, so it does not hide a fall with the parent,
// whichever is first.
void prefer_cascade(KeyEntry& entry, const Issue& issue) {
  if (entry.outcome != KeyOutcome::caught_up || issue.rejected == 0 || issue.rejected_itself) return;
  entry.outcome = KeyOutcome::cascaded;
  entry.decided = issue.rejected;
  entry.answered = std::max(entry.answered, issue.rejected);
}

}  // namespace

KeyLister::KeyLister(KeyIds& ids, std::size_t source)
    : walk_(ids, source,
            std::make_unique<ReplayedSource>(ids.match().sources()[source],
                                             static_cast<fact::Observer&>(*this))) {}

std::optional<std::size_t> KeyLister::read(const Event& event) {
  note_voided();
  const KeyId key = walk_.key();
  if (const KeyId window = walk_.window_key(); window && window != key) {
    const std::size_t place = add(event, window);
    entries_[place].carries_data = true;
  }
  return key ? std::optional(add(event, key)) : std::nullopt;
}

std::optional<std::size_t> KeyLister::place_of(KeyId id) const {
  const std::size_t* place = find_in(places_, id);
  return place != nullptr ? std::optional(*place) : std::nullopt;
}

void KeyLister::note_voided() {
  for (const Key key : std::exchange(orphaned_, {})) {
    const Issue& issue = *walk_.model().keys().find(key);
    const auto place = place_of({walk_.model().name(), issue.index});
    if (!place || issue.waiting || entries_[*place].outcome != KeyOutcome::pending) continue;
    entries_[*place].outcome = KeyOutcome::voided;
    entries_[*place].answered = entries_[*place].decided = walk_.model().status().seq;
    heard_[*place] = true;
  }
}

// This is how a key learns that it fell with its parent, or that a later key's acknowledgement covered it.
void KeyLister::on(const fact::Resolved& resolved) {
  if (const auto place = place_of({walk_.model().name(), resolved.issue.index}))
    infer_outcome(*place, resolved.issue);
}

// It is kept up as the key goes, since the model forgets an issue at a gap, or when its number comes again.
void KeyLister::infer_outcome(std::size_t place, const Issue& issue) {
  KeyEntry& entry = entries_[place];
  if (heard_[place]) {
    prefer_cascade(entry, issue);
    return;
  }
  entry.answered = issue.waiting ? 0 : issue.rejected;
  entry.outcome = entry.answered != 0 ? KeyOutcome::cascaded : KeyOutcome::unused;
  if (!issue.waiting && issue.rejected == 0 && issue.caught_up != 0) {
    entry.answered = issue.caught_up;
    entry.outcome = KeyOutcome::caught_up;
  }
  entry.decided = entry.answered;
  if (issue.waiting) entry.outcome = KeyOutcome::pending;
}

std::size_t KeyLister::add(const Event& event, KeyId id) {
  const KeyTable& table = walk_.model().keys();
  const Issue* issue = id.client == walk_.model().name() ? table.find(id.number()) : nullptr;
  if (issue != nullptr && issue->index != id.index) issue = nullptr;
  const bool is_issued_now = issue != nullptr && issue->issued == event.seq;
  const auto [known, is_new] = places_.try_emplace(id);
  // After a client's counter restarts, one id stands for two issues.
  if (is_new || is_issued_now) {
    known->second = entries_.size();
    entries_.push_back({.id = id, .seq = event.seq, .frame = event.frame, .time = event.time});
    heard_.push_back(false);
  }
  const std::size_t place = known->second;
  KeyEntry& entry = entries_[place];
  if (is_issued_now && issue->chain.parent != 0)
    entry.parent = place_of({id.client, table.find(issue->chain.parent)->index});
  if (!entry.actor) entry.actor = walk_.actor();
  std::visit(
      [&](const auto& body) {
        if constexpr (requires { body.ability; })
          entry.ability = entry.ability ? entry.ability : body.ability;
      },
      event.body);
  if (const KeyOutcome outcome = outcome_from(event.body); outcome != KeyOutcome::pending) {
    const bool outranks =
        entry.outcome == KeyOutcome::cascaded ? outcome != KeyOutcome::caught_up : outcome > entry.outcome;
    if (!heard_[place] || outranks) {
      entry.outcome = outcome;
      entry.decided = event.seq;
    }
    entry.answered = event.seq;
    heard_[place] = true;
  }
  if (issue != nullptr) infer_outcome(place, *issue);
  return place;
}

std::string_view to_string(KeyOutcome outcome) {
  constexpr std::array<std::string_view, 8> kTexts = {
      "pending",  "needed no answer",         "caught up", "confirmed",
      "rejected", "rejected with its parent", "dropped",   "void"};
  return kTexts.at(static_cast<std::size_t>(outcome));
}

KeyList list_keys(const Match& match, std::size_t source, const Point& point) {
  KeyIds ids(match);
  KeyLister lister(ids, source);
  KeyList list;
  list.source = source;
  while (const Event* event = lister.walk().next()) {
    const auto place = lister.read(*event);
    if (place && point.includes(*event)) list.at_point = place;
  }
  list.past_limit = lister.walk().model().status().past_limit;
  list.entries = lister.finish();
  return list;
}

std::vector<std::size_t> choose_keys(const KeyList& list, const KeyQuery& query) {
  if (!query.key && !query.ability && !query.point.is_end()) {
    return list.at_point ? std::vector{*list.at_point} : std::vector<std::size_t>();
  }
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < list.entries.size(); ++place) {
    const KeyEntry& entry = list.entries[place];
    if (query.key && entry.id.number() != *query.key) continue;
    if (query.ability && (entry.ability.text() != *query.ability || (entry.carries_data && !query.key)))
      continue;
    if (!query.point.includes(entry)) continue;
    if (!query.point.is_end()) places.clear();
    places.push_back(place);
  }
  return places;
}

}  // namespace hindsight::replay
