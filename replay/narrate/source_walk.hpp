#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "replay/check/finding.hpp"
#include "replay/keys/model/source_model.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

struct KeyIdHash {
  std::size_t operator()(const KeyId& id) const noexcept {
    return NameTupleHash()({.first = id.client, .number = id.index});
  }
};

template <class Value>
using KeyIdMap = boost::unordered_flat_map<KeyId, Value, KeyIdHash>;

// Gives a key the same id on both sides of a match: the one that its client has for it.
class KeyIds {
 public:
  explicit KeyIds(const Match& match) : match_(&match) {}

  const Match& match() const { return *match_; }
  // `id` is as `model` counts.
  KeyId shared(const SourceModel& model, KeyId id);

 private:
  const Match* match_;
  NameMap<std::optional<KeyIndex>> first_keys_;
};

// How an event moved an attribute's current value.
struct Change {
  Name attribute{};
  double before = 0;
  double after = 0;
  bool known = false;  // Whether `before` follows from recorded events.
};

// Reads one source through its model, and says what each event was about. It is for whatever explains a
// match; checking one needs less.
class SourceWalk {
 public:
  // Its model forgets idle actors.
  SourceWalk(KeyIds& ids, std::size_t source);
  // Goes on from where `replayed` stands.
  SourceWalk(KeyIds& ids, std::size_t source, std::unique_ptr<ReplayedSource> replayed);

  // Null at the end. The event, and all that is said of it below, is valid until the next call.
  const Event* next();

  const SourceModel& model() const { return replayed_->model(); }
  // The client key that the event is about; for data, the activation's.
  KeyId key() const { return ids_->shared(model(), model().subject()); }
  // For data that was sent or received: the key of the window that it went under.
  KeyId window_key() const;
  // On a client: the issue of key(), if it is still the latest of its number.
  const Issue* issue() const;
  Name actor() const { return actor_; }
  // The effect or action that it removed, or the effect that it brought back from a predicted removal.
  Name target() const { return target_; }
  std::span<const Change> changes() const { return changes_; }
  Evidence cite() const;

 private:
  void look_before(const EventBody& body);

  KeyIds* ids_;
  std::unique_ptr<EventCursor> cursor_;
  std::unique_ptr<ReplayedSource> replayed_;
  const Event* event_ = nullptr;
  Name actor_;
  Name target_;
  std::vector<Change> changes_;
};

}  // namespace hindsight::replay
