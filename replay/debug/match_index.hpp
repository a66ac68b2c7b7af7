#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/debug/clock_alignment.hpp"
#include "replay/debug/key_list.hpp"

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

struct IndexedSource {
  Name name{};
  SourceStatus status{};
  SourceClock clock{};
  std::vector<Stamp> stamps{};
  std::vector<KeyEntry> keys{};

  // The first event at or after `seq`, or else the last. There must be some.
  const Stamp& at(Seq seq) const;
  // How many of its events come before `rank`.
  std::size_t count_before(Rank rank) const;
};

// A whole match in one order, with its keys and messages, from which any stretch can be replayed at once. It
// takes one pass to build. One thread at a time may walk it.
class MatchIndex {
 public:
  // The match must outlive it.
  explicit MatchIndex(const Match& match);

  Rank size() const { return size_; }
  std::span<const IndexedSource> sources() const { return sources_; }
  std::span<const Message> messages() const { return messages_; }

  // A walk that has read exactly `count` of the source's events. The caller may read on, until the next call
  // for that source. Its key() may be a lap out: use the stamps'.
  SourceWalk& walk_after(std::size_t source, std::size_t count);

 private:
  struct Checkpoint {
    std::size_t count = 0;
    std::string snapshot;
  };

  void read(std::size_t source, MessageFinder& finder);
  void put_in_order();

  KeyIds ids_;
  Rank size_ = 0;
  std::vector<IndexedSource> sources_;
  std::vector<Message> messages_;
  std::vector<std::vector<Checkpoint>> checkpoints_;
  std::vector<std::optional<SourceWalk>> walks_;
};

}  // namespace hindsight::replay
