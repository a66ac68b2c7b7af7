#include "replay/debug/key_list.hpp"

#include <algorithm>
#include <array>
#include <variant>

#include "replay/verify/source_walk.hpp"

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

class KeyLister {
 public:
  KeyList list;

  std::size_t add(const SourceWalk& walk, const Event& event, KeyId id) {
    const Issue* issue = walk.issue();
    auto [place, is_new] = places_.try_emplace(id, list.entries.size());
    // After a client's counter restarts, one id stands for two issues.
    if (is_new || (issue != nullptr && issue->issued == event.seq && id == walk.key())) {
      place->second = list.entries.size();
      list.entries.push_back({.id = id, .seq = event.seq, .frame = event.frame, .time = event.time});
    }
    KeyEntry& entry = list.entries[place->second];
    if (issue != nullptr && issue->issued == event.seq && issue->parent != 0) {
      const KeyId parent{id.client, walk.model().keys().find(issue->parent)->index};
      if (const std::size_t* known = find_in(places_, parent)) entry.parent = *known;
    }
    if (!entry.actor) entry.actor = walk.actor();
    std::visit(
        [&](const auto& body) {
          if constexpr (requires { body.ability; })
            entry.ability = entry.ability ? entry.ability : body.ability;
        },
        event.body);
    entry.outcome = std::max(entry.outcome, outcome_from(event.body));
    return place->second;
  }

  // A key that heard nothing of its own may have been settled by its chain, or have nothing to wait for.
  void settle(const SourceModel& model) {
    for (KeyEntry& entry : list.entries) {
      const Issue* issue = model.keys().find(entry.id.number());
      if (entry.outcome != KeyOutcome::pending || issue == nullptr || issue->index != entry.id.index)
        continue;
      if (!issue->waiting) entry.outcome = issue->rejected != 0 ? KeyOutcome::cascaded : KeyOutcome::unused;
    }
  }

 private:
  KeyIdMap<std::size_t> places_;
};

}  // namespace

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
  while (const Event* event = walk.next()) {
    if (const KeyId window = walk.window_key(); window && window != walk.key()) {
      const std::size_t place = lister.add(walk, *event, window);
      lister.list.entries[place].carries_data = true;
    }
    if (const KeyId key = walk.key()) {
      const std::size_t place = lister.add(walk, *event, key);
      if (point.includes(*event)) lister.list.at_point = place;
    }
  }
  lister.settle(walk.model());
  return std::move(lister.list);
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
