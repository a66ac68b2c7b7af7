#pragma once

#include <cstdint>
#include <vector>

#include "base/os/file.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::cluster {

// A message's number with the hash of what it named. JetStream gives the same numbers out again after it has
// lost its last messages, so a number alone proves nothing.
struct StreamMark {
  std::uint64_t seq = 0;
  storage::Hash hash{};

  bool operator==(const StreamMark&) const = default;
};

// How far a stream has been read.
struct StreamPlace {
  std::uint64_t seq = 0;
  // Messages up to `seq` that were read, oldest first. They lie further apart the older they are, so there
  // are at most about 130, and going back to one costs about as much again as the stream lost.
  std::vector<StreamMark> marks{};

  // False at the start, after a gap, and for a place that the first release wrote.
  bool is_marked() const { return !marks.empty() && marks.back().seq == seq; }
  // Moves on to a message that is past every mark.
  void advance(const StreamMark& mark);
};

// The file is never synced. One that is stale, torn or empty gives an earlier place or fewer good marks. At
// worst, batches then come again and are dropped.
StreamPlace read_place(const File& file);
void write_place(File& file, const StreamPlace& place);

}  // namespace hindsight::cluster
