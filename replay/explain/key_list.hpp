#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/keys/model/key_clock.hpp"
#include "replay/match/match.hpp"
#include "replay/match/point.hpp"
#include "replay/narrate/source_walk.hpp"

namespace hindsight::replay {

enum class KeyOutcome : std::uint8_t {
  pending,
  unused,  // It had no answer, and was not waiting for one.
  caught_up,
  confirmed,
  rejected,
  cascaded,  // An ancestor's rejection took it.
  dropped,   // A sweep dropped it.
  voided,    // Its world or its actor went while it was waiting.
};

std::string_view to_string(KeyOutcome outcome);

// One issue of a client's key, as one source saw it. Its names belong to the match.
struct KeyEntry {
  KeyId id{};
  std::optional<std::size_t> parent{};  // Its place in the list.
  Name actor{};
  Name ability{};             // The one that it was requested for, or sent data to.
  bool carries_data = false;  // It is a window for another activation's data.
  KeyOutcome outcome{};
  // Of the first event about it.
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;
  Seq answered = 0;  // Its last verdict, acknowledgement or sweep, or what made it void. 0 if it had none.
  Seq decided = 0;   // The answer that gave it its outcome, which others may follow. 0 if it had none.
};

// Lists the keys of one source while it is being read.
class KeyLister final : private fact::Observer {
 public:
  KeyLister(KeyIds& ids, std::size_t source);

  // The caller moves it on, and calls read() for each event.
  SourceWalk& walk() { return walk_; }
  // Returns the place of the key that the event is about.
  std::optional<std::size_t> read(const Event& event);
  // Of its latest issue.
  std::optional<std::size_t> place_of(KeyId id) const;
  // Oldest first. Call it once, last.
  std::vector<KeyEntry> finish() { return std::move(entries_); }

 private:
  using fact::Observer::on;
  void on(const fact::Resolved& resolved) override;
  void on(const fact::Orphaned& orphaned) override { orphaned_.push_back(orphaned.issue.key); }
  void note_voided();
  std::size_t add(const Event& event, KeyId id);
  void infer_outcome(std::size_t place, const Issue& issue);

  SourceWalk walk_;
  std::vector<KeyEntry> entries_;
  std::vector<bool> heard_;  // For each entry: whether it has had an answer of its own.
  KeyIdMap<std::size_t> places_;
  std::vector<Key> orphaned_;  // By the event that is being read.
};

struct KeyList {
  std::size_t source = 0;
  std::vector<KeyEntry> entries;        // Oldest first.
  std::string past_limit;               // As in SourceStatus. Later keys are not listed.
  std::optional<std::size_t> at_point;  // The key of the last event within the point that was about one.
};

// A client's keys, or those of any client that a server saw.
KeyList list_keys(const Match& match, std::size_t source, const Point& point = {});

struct KeyQuery {
  std::optional<Key> key{};
  std::optional<std::string> ability{};
  Point point{};
};

// The places of the entries that fit. A point picks one: the latest that had begun by then, or with no key or
// ability to go by, the one that the source was dealing with.
std::vector<std::size_t> choose_keys(const KeyList& list, const KeyQuery& query);

}  // namespace hindsight::replay
