#include "replay/index/match_index.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/index/causal_order.hpp"
#include "replay/state/snapshot.hpp"

namespace hindsight::replay {

namespace {

// Neighbours in the list are near in time, so most runs can be passed over whole.
constexpr std::size_t kMessagesPerRun = 256;

TickMark mark_of(Seq seq, const ticks::Move& move, const ticks::Progress& progress) {
  const auto narrow = [](std::uint64_t count) {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(count, std::numeric_limits<std::uint32_t>::max()));
  };
  return {seq, narrow(move.timeline), narrow(move.depth),
          narrow(progress.timelines()[move.timeline].unconfirmed()), move.kind};
}

}  // namespace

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

Seq IndexedSource::end_of(const KeyEntry& key) const {
  const bool waits = key.outcome == KeyOutcome::pending && !status.is_server();
  return waits ? std::numeric_limits<Seq>::max() : std::max(key.seq, key.answered);
}

MatchIndex::MatchIndex(const Match& match, std::size_t limit)
    : ids_(match),
      sources_(match.sources().size()),
      snapshots_(match.sources().size()),
      walks_(match.sources().size()) {
  MessageFinder finder;
  for (std::size_t source = 0; source < sources_.size(); ++source) read(source, limit, finder);
  Exchanges exchanges = finder.finish();
  align(exchanges);
  messages_ = std::move(exchanges.messages);
  if (!is_whole_) cut_to_opening(limit);
  put_in_order();
  bound_messages();
}

double MatchIndex::duration() const {
  double latest = 0;
  for (const IndexedSource& source : sources_) {
    if (!source.stamps.empty()) latest = std::max(latest, source.stamps.back().time);
  }
  return latest;
}

void MatchIndex::read(std::size_t source, std::size_t limit, MessageFinder& finder) {
  constexpr std::size_t kEventsPerSnapshot = 16'384;
  IndexedSource& indexed = sources_[source];
  KeyLister lister(ids_, source);
  SourceWalk& walk = lister.walk();
  ticks::Progress progress;
  std::vector<std::uint64_t> frames;  // Of its events, for as long as it has no clock.
  std::size_t due = kEventsPerSnapshot;
  while (const Event* event = walk.next()) {
    if (indexed.stamps.size() == limit) {
      is_whole_ = false;
      break;
    }
    std::optional<std::size_t> key = lister.read(*event);
    if (const KeyId window = walk.window_key()) key = lister.place_of(window);
    finder.read(source, walk, *event);
    note_owner(walk.model().name(), event->body);
    indexed.stamps.push_back({event->seq, event->time, 0, key ? static_cast<std::uint32_t>(*key + 1) : 0});
    if (!walk.model().status().has_clock) frames.push_back(event->frame);
    if (const auto move = progress.read(event->body))
      indexed.tick_marks.push_back(mark_of(event->seq, *move, progress));
    for (const Change& change : walk.changes()) {
      std::vector<Sample>& samples = indexed.samples[{walk.actor(), change.attribute}];
      if (samples.empty() || samples.back().value != change.after)
        samples.push_back({event->seq, change.after});
    }
    if (indexed.stamps.size() == due) {
      snapshots_[source].push_back({due, Snapshot::save(walk.model())});
      // A large state is saved less often, so that snapshots never outweigh the events.
      due += std::max(kEventsPerSnapshot, snapshots_[source].back().snapshot.size() / 16);
    }
  }
  finder.ticks().count_if_clockless(source, walk.model().status());
  const Timebase timebase = finder.ticks().timebase_of(source);
  if (timebase != Timebase::clock) {
    // `frames` stops short if the clock began to move only after the source's last tick.
    frames.resize(indexed.stamps.size(), walk.model().status().frame);
    for (std::size_t place = 0; place < frames.size(); ++place)
      indexed.stamps[place].time = seconds_of(Instant{indexed.stamps[place].seq, frames[place]}, timebase);
  }
  indexed.name = walk.model().name();
  indexed.status = walk.model().status();
  indexed.timelines = progress.timelines();
  indexed.keys = lister.finish();
  Seq latest = 0;
  for (const KeyEntry& key : indexed.keys)
    indexed.waits_until.push_back(latest = std::max(latest, indexed.end_of(key)));
}

void MatchIndex::note_owner(Name source, const EventBody& body) {
  const auto note = [&](Name actor, Name owner) {
    if (actor && owner) ownerships_.emplace(actor.text(), owner.text());
  };
  if (const auto* granted = std::get_if<event::AbilityGranted>(&body)) note(granted->actor, granted->owner);
  if (const auto* requested = std::get_if<event::ActivationRequested>(&body)) note(requested->actor, source);
}

void MatchIndex::align(const Exchanges& exchanges) {
  constexpr double kMostSeconds = 1e9;  // A trace's time may be any number.
  const std::vector<SourceClock> clocks = align_clocks(ids_.match(), exchanges);
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    sources_[source].clock = clocks[source];
    for (Stamp& stamp : sources_[source].stamps) stamp.time += clocks[source].offset;
  }
  put_causes_first(sources_, exchanges.messages);
  for (IndexedSource& source : sources_) {
    double latest = 0;
    for (Stamp& stamp : source.stamps)
      stamp.time = latest = std::max(latest, std::round(std::min(kMostSeconds, stamp.time) * 1e6) / 1e6);
  }
}

void MatchIndex::cut_to_opening(std::size_t limit) {
  const auto is_aligned = [](const IndexedSource& source) { return source.clock.uncertainty.has_value(); };
  const bool any_aligned = std::ranges::any_of(sources_, is_aligned);
  double end = std::numeric_limits<double>::infinity();
  for (IndexedSource& source : sources_) {
    // It has exchanged nothing with the others yet, so it may have joined at any later time.
    if (any_aligned && !is_aligned(source)) source.stamps.clear();
    // The half that is dropped has told how the last keys of the half that is kept ended.
    if (source.stamps.size() == limit) end = std::min(end, source.stamps[limit / 2].time);
  }
  const auto last_seq = [&](const IndexedSource& source) {
    return source.stamps.empty() ? 0 : source.stamps.back().seq;
  };
  for (IndexedSource& source : sources_) {
    std::erase_if(source.stamps, [&](const Stamp& stamp) { return stamp.time > end; });
    const auto is_later = [&](const auto& each) { return each.seq > last_seq(source); };
    std::erase_if(source.keys, is_later);
    std::erase_if(source.tick_marks, is_later);
    source.waits_until.resize(source.keys.size());
    for (auto& entry : source.samples) std::erase_if(entry.second, is_later);
  }
  const auto is_cut = [&](const Moment& moment) { return moment.seq > last_seq(sources_[moment.source]); };
  std::erase_if(messages_, [&](const Message& each) { return is_cut(each.sent) || is_cut(each.received); });
}

void MatchIndex::put_in_order() {
  using Head = std::pair<double, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    const std::vector<Stamp>& stamps = sources_[source].stamps;
    if (stamps.size() >= std::numeric_limits<Rank>::max() - size_)
      throw Error("match {} has too many events to index", in_quotes(ids_.match().name()));
    size_ += static_cast<Rank>(stamps.size());
    if (!stamps.empty()) heads.emplace(stamps.front().time, source);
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

void MatchIndex::bound_messages() {
  for (std::size_t place = 0; place < messages_.size(); ++place) {
    if (place % kMessagesPerRun == 0) message_bounds_.emplace_back(size_, 0);
    auto& [least, most] = message_bounds_.back();
    for (const Rank rank : {rank_of(messages_[place].sent), rank_of(messages_[place].received)}) {
      least = std::min(least, rank);
      most = std::max(most, rank);
    }
  }
}

std::vector<Message> MatchIndex::messages_between(Rank first, Rank end) const {
  const auto within = [&](const Moment& moment) { return rank_of(moment) >= first && rank_of(moment) < end; };
  std::vector<Message> found;
  for (std::size_t run = 0; run < message_bounds_.size(); ++run) {
    if (message_bounds_[run].second < first || message_bounds_[run].first >= end) continue;
    const auto rest = std::span(messages_).subspan(run * kMessagesPerRun);
    for (const Message& message : rest.first(std::min(rest.size(), kMessagesPerRun))) {
      if (within(message.sent) || within(message.received)) found.push_back(message);
    }
  }
  return found;
}

SourceWalk& MatchIndex::walk_after(std::size_t source, std::size_t count) {
  const IndexedSource& indexed = sources_[source];
  const std::vector<Saved>& saved = snapshots_[source];
  const auto after =
      std::partition_point(saved.begin(), saved.end(), [&](auto& each) { return each.count <= count; });
  const auto seq_after = [&](std::size_t events) { return events == 0 ? 0 : indexed.stamps[events - 1].seq; };
  const Seq nearest = after == saved.begin() ? 0 : seq_after((after - 1)->count);
  const Seq wanted = seq_after(count);

  // How many events a walk would spare, counted from 1. 0 if it is of no use.
  const auto worth = [&](const std::optional<SourceWalk>& each) -> Seq {
    if (!each) return 0;
    const Seq at = each->model().status().seq;
    return at >= nearest && at <= wanted ? at - nearest + 1 : 0;
  };
  auto& [walk, other] = walks_[source];
  if (worth(walk) == 0 || worth(other) > worth(walk)) std::swap(walk, other);
  if (worth(walk) == 0) {
    walk.reset();  // Its memory serves the new one.
    auto replayed = std::make_unique<ReplayedSource>(indexed.name);
    if (nearest != 0) Snapshot::restore((after - 1)->snapshot, ids_.match().names(), *replayed);
    walk.emplace(ids_, source, std::move(replayed));
  }
  while (walk->model().status().seq < wanted && walk->next() != nullptr) {
  }
  return *walk;
}

BriefState& MatchIndex::brief_state(std::size_t source, const SourceModel& model) {
  BriefState& state = brief_states_[source];
  state.move_to(model);
  return state;
}

}  // namespace hindsight::replay
