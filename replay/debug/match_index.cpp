#include "replay/debug/match_index.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>

#include "replay/debug/snapshot.hpp"
#include "schemas/error.hpp"
#include "schemas/printable.hpp"

namespace hindsight::replay {

const Stamp& IndexedSource::at(Seq seq) const {
  // With no gap, a seq is its own place.
  const Seq guess = seq - stamps.front().seq;
  if (guess < stamps.size() && stamps[guess].seq == seq) return stamps[guess];
  return *std::partition_point(stamps.begin(), stamps.end() - 1, [&](auto& each) { return each.seq < seq; });
}

std::size_t IndexedSource::count_before(Rank rank) const {
  return std::partition_point(stamps.begin(), stamps.end(), [&](auto& each) { return each.rank < rank; }) -
         stamps.begin();
}

MatchIndex::MatchIndex(const Match& match)
    : ids_(match),
      sources_(match.sources().size()),
      checkpoints_(match.sources().size()),
      walks_(match.sources().size()) {
  MessageFinder finder;
  for (std::size_t source = 0; source < sources_.size(); ++source) read(source, finder);
  messages_ = finder.finish();
  const std::vector<SourceClock> clocks = align_clocks(match, messages_);
  for (std::size_t source = 0; source < sources_.size(); ++source) sources_[source].clock = clocks[source];
  put_in_order();
}

void MatchIndex::read(std::size_t source, MessageFinder& finder) {
  constexpr std::size_t kEventsPerCheckpoint = 16'384;
  IndexedSource& indexed = sources_[source];
  SourceWalk walk(ids_, source);
  KeyLister lister;
  std::size_t due = kEventsPerCheckpoint;
  while (const Event* event = walk.next()) {
    if (++size_ == std::numeric_limits<Rank>::max())
      throw Error("match {} has too many events to index", in_quotes(ids_.match().name()));
    std::optional<std::size_t> key = lister.read(walk, *event);
    if (const KeyId window = walk.window_key()) key = lister.place_of(window);
    finder.read(source, walk, *event);
    indexed.stamps.push_back({event->seq, event->time, 0, key ? static_cast<std::uint32_t>(*key + 1) : 0});
    if (indexed.stamps.size() == due) {
      checkpoints_[source].push_back({due, Snapshot::save(walk.model())});
      // A large state is saved less often, so that snapshots never outweigh the events.
      due += std::max(kEventsPerCheckpoint, checkpoints_[source].back().snapshot.size() / 8);
    }
  }
  indexed.name = walk.model().name();
  indexed.status = walk.model().status();
  indexed.keys = lister.finish(walk.model());
}

void MatchIndex::put_in_order() {
  constexpr double kMostSeconds = 1e9;  // A trace's time may be any number.
  using Head = std::pair<double, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    IndexedSource& indexed = sources_[source];
    double latest = 0;
    for (Stamp& stamp : indexed.stamps) {
      const double aligned = std::min(kMostSeconds, stamp.time + indexed.clock.offset);
      stamp.time = latest = std::max(latest, std::round(aligned * 1e6) / 1e6);
    }
    if (!indexed.stamps.empty()) heads.emplace(indexed.stamps.front().time, source);
  }
  std::vector<std::size_t> taken(sources_.size());
  for (Rank rank = 0; !heads.empty();) {
    const auto [time, source] = heads.top();
    heads.pop();
    std::vector<Stamp>& stamps = sources_[source].stamps;
    std::size_t& next = taken[source];
    for (; next < stamps.size() && stamps[next].time == time; ++next) stamps[next].rank = rank++;
    if (next < stamps.size()) heads.emplace(stamps[next].time, source);
  }
}

SourceWalk& MatchIndex::walk_after(std::size_t source, std::size_t count) {
  const IndexedSource& indexed = sources_[source];
  const std::vector<Checkpoint>& saved = checkpoints_[source];
  const auto after =
      std::partition_point(saved.begin(), saved.end(), [&](auto& each) { return each.count <= count; });
  const auto seq_after = [&](std::size_t events) { return events == 0 ? 0 : indexed.stamps[events - 1].seq; };
  const Seq nearest = after == saved.begin() ? 0 : seq_after((after - 1)->count);
  const Seq wanted = seq_after(count);

  std::optional<SourceWalk>& walk = walks_[source];
  if (!walk || walk->model().status().seq > wanted || walk->model().status().seq < nearest) {
    auto model = std::make_unique<SourceModel>(indexed.name);
    if (nearest != 0) Snapshot::restore((after - 1)->snapshot, ids_.match().names(), *model);
    walk.emplace(ids_, source, std::move(model));
  }
  while (walk->model().status().seq < wanted && walk->next() != nullptr) {
  }
  return *walk;
}

}  // namespace hindsight::replay
