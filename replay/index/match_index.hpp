#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "replay/explain/clock_alignment.hpp"
#include "replay/explain/key_list.hpp"
#include "replay/state/brief_state.hpp"
#include "replay/ticks/progress/progress.hpp"

namespace hindsight::replay {

// An event's place among all of its match's, in order of aligned time, from 0.
using Rank = std::uint32_t;

// What the index keeps of each event.
struct Stamp {
  Seq seq = 0;
  double time = 0;  // Aligned, in whole microseconds, and never less than the one before.
  Rank rank = 0;
  std::uint32_t key = 0;  // Its place in the source's keys, from 1. For data, the window's.
};

// An attribute's current value after an event that changed it.
struct Sample {
  Seq seq = 0;
  double value = 0;
};

// A step or a confirmation, as in ticks::Move. Its counts stop at the most that they can hold.
struct TickMark {
  Seq seq = 0;
  std::uint32_t timeline = 0;
  std::uint32_t depth = 0;
  std::uint32_t unconfirmed = 0;  // After it.
  ticks::Move::Kind kind{};
};

struct IndexedSource {
  Name name{};
  SourceStatus status{};
  SourceClock clock{};  // Any source that has no times goes by its frames here, or else by its events.
  std::vector<Stamp> stamps{};
  std::vector<KeyEntry> keys{};
  // For each key: the latest seq at which it, or any older key, still waits for an answer.
  std::vector<Seq> waits_until{};
  TupleMap<std::vector<Sample>> samples{};  // By actor and attribute.
  std::vector<TickMark> tick_marks{};
  std::vector<ticks::TimelineProgress> timelines{};

  // The first event at or after `seq`, or else the last. There must be some.
  const Stamp& at(Seq seq) const;
  // These two give nothing if the event is about no key.
  const KeyEntry* key_of(const Stamp& stamp) const { return stamp.key != 0 ? &keys[stamp.key - 1] : nullptr; }
  Name ability_of_key(const Stamp& stamp) const { return stamp.key != 0 ? key_of(stamp)->ability : Name(); }
  // How many of its events come before `rank`.
  std::size_t count_before(Rank rank) const;
  // The seq of the key's last answer. A client waits for ever if none comes.
  Seq end_of(const KeyEntry& key) const;
};

// A whole match in one order, with its keys, ticks and messages, from which any stretch can be replayed at
// once. It takes one pass to build. One thread at a time may walk it.
class MatchIndex {
 public:
  static constexpr std::size_t kEveryEvent = std::numeric_limits<std::size_t>::max();

  // The match must outlive it. With a limit on the events read of each source, it holds only the match's
  // opening: a stretch of time from the start, with its clocks aligned by that stretch alone.
  explicit MatchIndex(const Match& match, std::size_t limit = kEveryEvent);

  const Names& names() const { return ids_.match().names(); }
  Rank size() const { return size_; }
  bool is_whole() const { return is_whole_; }
  double duration() const;
  std::span<const IndexedSource> sources() const { return sources_; }
  // Each actor with each client that was granted its abilities, or asked to use one.
  const std::set<std::pair<std::string_view, std::string_view>>& ownerships() const { return ownerships_; }
  // Those that were sent or received at a rank from `first` to before `end`.
  std::vector<Message> messages_between(Rank first, Rank end) const;

  // A walk that has read exactly `count` of the source's events. The caller may read on, until the next call
  // for that source. Its key() may be a lap out: use the stamps'.
  SourceWalk& walk_after(std::size_t source, std::size_t count);
  // For the model of such a walk. It is kept, so that going on from one stretch to the next costs nothing.
  BriefState& brief_state(std::size_t source, const SourceModel& model);

 private:
  struct Saved {
    std::size_t count = 0;
    std::string snapshot;
  };

  void read(std::size_t source, std::size_t limit, MessageFinder& finder);
  void note_owner(Name source, const EventBody& body);
  void align(const Exchanges& exchanges);
  void cut_to_opening(std::size_t limit);
  void put_in_order();
  void bound_messages();
  Rank rank_of(const Moment& moment) const { return sources_[moment.source].at(moment.seq).rank; }

  KeyIds ids_;
  Rank size_ = 0;
  bool is_whole_ = true;
  std::vector<IndexedSource> sources_;
  std::set<std::pair<std::string_view, std::string_view>> ownerships_;
  std::vector<Message> messages_;
  std::vector<std::pair<Rank, Rank>> message_bounds_;  // The least and the most rank in each run of them.
  std::vector<std::vector<Saved>> snapshots_;
  // Two for each source, the last used first, so that reading each stretch twice need not go back.
  std::vector<std::array<std::optional<SourceWalk>, 2>> walks_;
  std::map<std::size_t, BriefState> brief_states_;  // By source.
};

}  // namespace hindsight::replay
