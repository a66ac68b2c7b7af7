#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>

#include "replay/match/match.hpp"
#include "replay/match/point.hpp"
#include "replay/state/latest_ticks.hpp"
#include "replay/state/snapshot_store.hpp"
#include "replay/state/source_state.hpp"

namespace hindsight::replay {

struct StateLookupOptions {
  Seq interval = 100'000;  // Between snapshots, and so the most that a look-up replays once they exist.
  // Keeps the snapshots for later runs. The path must stand for these very events: see snapshot_file_for().
  std::optional<std::filesystem::path> file{};
};

// One source's state at any point. It leaves snapshots behind as it replays, and starts from the nearest.
class StateLookup {
 public:
  // The match must outlive it.
  StateLookup(const Match& match, std::size_t source, const StateLookupOptions& options = {});
  ~StateLookup();

  // Its seq is 0 if the point is before the first event.
  SourceState state_at(const Point& point);
  // How many events the look-ups so far have replayed.
  std::uint64_t replayed() const { return replayed_; }

 private:
  void rewind(const Point& point);

  const Match* match_;
  std::size_t source_;
  Seq interval_;
  SnapshotStore snapshots_;
  std::unique_ptr<ReplayedSource> state_;
  LatestTicks ticks_;
  std::unique_ptr<EventCursor> cursor_;
  const Event* next_ = nullptr;
  Reach reach_;  // Of state_.
  std::uint64_t replayed_ = 0;
};

}  // namespace hindsight::replay
