#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/match/point.hpp"

namespace hindsight::replay {

// How far a source has been replayed. The frame and the time are the highest so far, in case either ran
// backwards.
struct Reach {
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = -std::numeric_limits<double>::infinity();
};

// One source's snapshots, in a file. It is only a cache: a file that is missing, damaged or cannot be written
// costs time and nothing else.
class SnapshotStore {
 public:
  struct Found {
    Reach reach;
    std::string bytes;
  };

  // Gives Match::stamp() of one of the source's events. A snapshot is trusted only while its last event has
  // the same.
  using Stamp = std::function<std::uint64_t(Seq)>;

  // With no path, or one that cannot be opened, the snapshots are kept in memory.
  SnapshotStore(const std::optional<std::filesystem::path>& path, Stamp stamp);
  ~SnapshotStore();

  Seq newest() const { return newest_; }
  // `reach` must be past the newest.
  void add(const Reach& reach, std::string_view bytes);
  // The latest that is within `point`, if it is past `after`.
  std::optional<Found> nearest(const Point& point, Seq after);

 private:
  // Comes before each snapshot in the file.
  struct Header {
    Reach reach;
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;
  };
  struct Stored {
    Header header;
    std::uint64_t offset = 0;  // Of the snapshot's bytes.
  };

  std::uint64_t checksum_of(const Reach& reach, std::string_view bytes) const;
  bool read_at(std::uint64_t offset, char* into, std::size_t size);
  std::uint64_t end() const {
    return entries_.empty() ? 0 : entries_.back().offset + entries_.back().header.size;
  }

  Stamp stamp_;
  std::unique_ptr<std::iostream> stream_;
  std::vector<Stored> entries_;
  Seq newest_ = 0;  // Even if it could not be written.
};

struct CacheLimits {
  std::uintmax_t bytes = 1U << 30U;
  std::chrono::hours unused = std::chrono::days(30);
};

// Deletes the directory's snapshot files that have gone unused for too long, and then the least recently used
// until the rest fit. It spares `in_use`, which is in that directory, and counts it as used now.
void prune_snapshot_files(const std::filesystem::path& in_use, const CacheLimits& limits = {});

// Where to keep the snapshots of a source with this Match::identity(): under $XDG_CACHE_HOME or ~/.cache.
// None if it has no identity, or there is no such directory.
std::optional<std::filesystem::path> snapshot_file_for(std::string_view identity);

}  // namespace hindsight::replay
