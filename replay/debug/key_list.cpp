#include "replay/debug/key_list.hpp"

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

// A key that heard nothing of its own may have been settled by its chain, or have nothing to wait for.
void settle_unanswered(KeyEntry& entry, const SourceModel& model) {
  if (entry.outcome != KeyOutcome::pending) return;
  const Issue* issue = model.keys().find(entry.id.number());
  if (issue == nullptr || issue->index != entry.id.index || issue->waiting) return;
  entry.outcome = issue->rejected != 0 ? KeyOutcome::cascaded : KeyOutcome::unused;
  entry.answered = issue->rejected;
}

}  // namespace

std::optional<std::size_t> KeyLister::read(const SourceWalk& walk, const Event& event) {
  const KeyId key = walk.key();
  if (const KeyId window = walk.window_key(); window && window != key) {
    const std::size_t place = add(walk, event, window);
    entries_[place].carries_data = true;
  }
  return key ? std::optional(add(walk, event, key)) : std::nullopt;
}

std::optional<std::size_t> KeyLister::place_of(KeyId id) const {
  const std::size_t* place = find_in(places_, id);
  return place != nullptr ? std::optional(*place) : std::nullopt;
}

std::size_t KeyLister::add(const SourceWalk& walk, const Event& event, KeyId id) {
  const Issue* issue = walk.issue();
  auto [place, is_new] = places_.try_emplace(id, entries_.size());
  // After a client's counter restarts, one id stands for two issues.
  if (is_new || (issue != nullptr && issue->issued == event.seq && id == walk.key())) {
    place->second = entries_.size();
    entries_.push_back({.id = id, .seq = event.seq, .frame = event.frame, .time = event.time});
    // The model forgets an issue when its number comes round again.
    if (place->second >= kHalfLap) settle_unanswered(entries_[place->second - kHalfLap], walk.model());
  }
  KeyEntry& entry = entries_[place->second];
  if (issue != nullptr && issue->issued == event.seq && issue->parent != 0) {
    entry.parent = place_of({id.client, walk.model().keys().find(issue->parent)->index});
  }
  if (!entry.actor) entry.actor = walk.actor();
  std::visit(
      [&](const auto& body) {
        if constexpr (requires { body.ability; })
          entry.ability = entry.ability ? entry.ability : body.ability;
      },
      event.body);
  const KeyOutcome outcome = outcome_from(event.body);
  if (outcome != KeyOutcome::pending) entry.answered = event.seq;
  entry.outcome = std::max(entry.outcome, outcome);
  return place->second;
}

std::vector<KeyEntry> KeyLister::finish(const SourceModel& model) {
  for (KeyEntry& entry : entries_) settle_unanswered(entry, model);
  return std::move(entries_);
}

std::string_view to_string(KeyOutcome outcome) {
  constexpr std::array<std::string_view, 7> kTexts = {
      "pending",  "needed no answer",         "caught up", "confirmed",
      "rejected", "rejected with its parent", "dropped"};
  return kTexts.at(static_cast<std::size_t>(outcome));
}

KeyList list_keys(const Match& match, std::size_t source, const Point& point) {
  KeyIds ids(match);
  SourceWalk walk(ids, source);
  KeyLister lister;
  KeyList list;
  while (const Event* event = walk.next()) {
    const auto place = lister.read(walk, *event);
    if (place && point.includes(*event)) list.at_point = place;
  }
  list.entries = lister.finish(walk.model());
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
