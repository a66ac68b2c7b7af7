#include "replay/live/live_match.hpp"

#include <algorithm>
#include <cassert>
#include <deque>

#include "base/os/prefetch.hpp"
#include "base/terminal/printable.hpp"
#include "replay/verify/play_by_play.hpp"
#include "replay/verify/side_by_side.hpp"
#include "storage/log/source_scan.hpp"

namespace hindsight::replay {
namespace {

constexpr std::chrono::milliseconds kWaitForLatecomers(400);

// Where the source's oldest batch that is not pruned lies, if it has one by that position.
std::optional<storage::Position> first_batch_of(const storage::LogView& log, storage::SourceId source,
                                                storage::Position through) {
  std::optional<storage::Position> oldest;
  for (storage::BatchScan scan = log.batches(source); const storage::StoredBatch* batch = scan.next();) {
    if (!batch->is_pruned && batch->position <= oldest.value_or(through)) oldest = batch->position;
  }
  return oldest;
}

Seq last_seq_before(const storage::LogView& log, storage::SourceId source, storage::Position position) {
  Seq last = 0;
  for (storage::BatchScan scan = log.batches(source); const storage::StoredBatch* batch = scan.next();) {
    if (batch->position < position) last = std::max(last, batch->seqs.last);
  }
  return last;
}

// Whether all that the source sent before its first readable event was pruned.
bool goes_on_from_pruning(const storage::LogView& log, const std::string& match, const std::string& name,
                          storage::SourceId source) {
  storage::BatchScan scan = log.batches(source);
  const storage::StoredBatch* first = scan.next();
  return first != nullptr && first->is_pruned && log.has_events(source) &&
         std::ranges::binary_search(log.pruned_sources(match), name);
}

}  // namespace

// The events of batches that are in memory.
class LiveMatch::TakenEvents final : public EventCursor {
 public:
  TakenEvents(Names& names, std::span<const storage::Payload> batches) : reader_(names), batches_(batches) {
    for (const storage::Payload& batch : batches) prefetch(batch.bytes);
  }

  const Event* next() override {
    const Event* event = reader_.next();
    if (event != nullptr || batches_.empty()) return event;
    reader_.open(batches_.front());
    batches_ = batches_.subspan(1);
    return reader_.next();
  }

 private:
  storage::PayloadReader reader_;
  std::span<const storage::Payload> batches_;
};

// A source's stored events after a seq. It keeps the source's record up to date as it goes.
class LiveMatch::StoredEvents final : public EventCursor {
 public:
  StoredEvents(const storage::LogView& log, storage::SourceId id, Names& names, Seq after,
               storage::Position through, LiveSource& source, bool skip_holes)
      : scan_(log, id, names, after + 1, through),
        source_(&source),
        reached_(after),
        skip_holes_(skip_holes) {}

  const Event* next() override {
    const Event* event = scan_.next();
    while (event == nullptr && open_next_batch()) event = scan_.next();
    return event;
  }

  bool met_pruned() const { return scan_.last_pruned() != 0; }

 private:
  bool open_next_batch() {
    const std::optional<storage::SourceScan::Batch> batch = scan_.next_batch();
    reached_ = std::max(reached_, scan_.last_pruned());
    const bool has_turn = batch && (batch->previous_seq <= reached_ || skip_holes_);
    if (has_turn) {
      reached_ = batch->seqs.last;
      source_->advanced = source_->heard;
    }
    source_->checked = std::max(source_->checked, reached_);
    source_->newest = std::max({source_->newest, reached_, batch ? batch->seqs.last : 0});
    return has_turn;
  }

  storage::SourceScan scan_;
  LiveSource* source_;
  Seq reached_;
  bool skip_holes_;
};

LiveMatch::LiveMatch(std::string name, storage::History& history, std::optional<storage::Position> through,
                     WallTime now, const LiveOptions& options, const LiveListener& listener,
                     ToldVerdicts told)
    : name_(std::move(name)),
      history_(&history),
      options_(&options),
      listener_(&listener),
      position_(through.value_or(storage::Position{})),
      told_(std::move(told)),
      heard_(now),
      was_read_(through.has_value()) {
  if (through) {
    read_from_start(false);
    first_unjudged_ = first_batch_;
  } else {
    start_replay();
    replay_->verifier.allow_losing_step();
  }
}

void LiveMatch::start_replay() {
  VerifyOptions rules = options_->rules;
  if (listener_->on_verdict) {
    assert(!rules.extra_model);
    rules.extra_model = [this](CheckedMatch&) {
      return make_verdict_teller(told_.through, listener_->on_verdict);
    };
  }
  replay_.reset();
  replay_ = std::make_unique<Replay>(name_, std::move(rules), *listener_);
}

void LiveMatch::read_from_start(bool is_last) {
  start_replay();
  is_last ? replay_->verifier.seal() : replay_->verifier.allow_losing_step();
  const storage::LogView log = history_->view_through(position_);
  pruned_sources_ = log.pruned_sources(name_);
  for (const std::string& pruned : pruned_sources_)
    replay_->verifier.add_pruned_source(replay_->names.intern(pruned));
  first_batches_.clear();
  std::vector<Name> names;
  std::vector<std::pair<storage::SourceId, LiveSource*>> sources;
  for (const storage::StoredSource& stored : log.sources_through(name_, position_)) {
    const std::optional<storage::Position> first = first_batch_of(log, stored.id, position_);
    if (!first) continue;
    std::erase(pruned_sources_, stored.name);
    first_batches_.push_back(*first);
    first_batch_ = std::min(*first, first_batch_.value_or(*first));
    if (listener_->on_verdict && *first < told_.before) {
      Seq& through = told_.through[std::string(stored.name)];
      through = std::max(through, last_seq_before(log, stored.id, told_.before));
    }
    names.push_back(replay_->names.intern(stored.name));
    sources.emplace_back(stored.id, &source_named(stored.name, heard_).second);
  }
  feed_play_by_play(replay_->verifier, names, [&](std::size_t each) {
    const auto [id, source] = sources[each];
    return std::make_unique<StoredEvents>(log, id, replay_->names, 0, position_, *source, is_last);
  });
  events_ = 0;
  for (NamedSource& named : replay_->sources) {
    events_ += named.second.newest;
    if (!is_last) tell_of_limit(named);
  }
  // Reading again is put off until the match has grown by a quarter, which keeps the whole cost in proportion
  // to it, or until so much time has passed that it takes only a few percent of that.
  read_again_at_ = events_ + events_ / 4 + 1;
  read_again_after_ = heard_ + std::chrono::seconds(1 + events_ / 100'000);
  compared_end_ = position_ + 1;
  drop_if_set_aside();
}

LiveMatch::NamedSource& LiveMatch::source_named(std::string_view name, WallTime now) {
  if (const auto known = replay_->sources.find(name); known != replay_->sources.end()) return *known;
  const MatchVerifier::Place place = replay_->verifier.add_source(replay_->names.intern(name));
  return *replay_->sources.emplace(name, LiveSource{.place = place, .heard = now, .advanced = now}).first;
}

void LiveMatch::take(const storage::EnvelopeRow& row, WallTime now) {
  position_ = row.position;
  heard_ = now;
  if (!first_batch_) first_batch_ = row.position;
  if (!first_unjudged_) first_unjudged_ = row.position;
  if (!why_set_aside_.empty() && row.seqs.first == 1) tell_of_setting_aside({{std::string(row.source), 0}});
  if (!replay_) return;
  LiveSource& source = source_named(row.source, now).second;
  if (first_batches_.size() < replay_->sources.size()) first_batches_.push_back(row.position);
  stale_ = stale_ || source.ended || row.seqs.first <= source.checked;
  if (stale_) return;
  events_ += row.seqs.events();
  // What seems to be a new source's late start may have been pruned, which only the log can tell.
  const bool starts_late = source.newest == 0 && row.previous_seq != 0;
  if (source.newest == source.checked) source.advanced = now;
  source.heard = now;
  source.newest = std::max(source.newest, row.seqs.last);

  // A batch that comes before its turn waits in the log.
  if (row.journaled.empty() || starts_late) {
    source.has_stored = true;
  } else if (row.previous_seq <= source.checked && !source.has_stored) {
    source.taken.push_back(row.journaled_payload());
    source.checked = row.seqs.last;
    source.advanced = now;
    source.has_stored = source.newest > source.checked;
  }
}

void LiveMatch::take_pruning(std::span<const storage::PositionRange> pruned) {
  const auto is_pruned = [pruned](storage::Position batch) {
    const auto range = std::ranges::lower_bound(pruned, batch, {}, &storage::PositionRange::last);
    return range != pruned.end() && range->first <= batch;
  };
  stale_ =
      stale_ || (first_batch_ && is_pruned(*first_batch_)) || std::ranges::any_of(first_batches_, is_pruned);
}

bool LiveMatch::needs_log() const {
  return replay_ && !stale_ && std::ranges::any_of(replay_->sources, [](const NamedSource& named) {
           return named.second.has_stored;
         });
}

void LiveMatch::check(const std::optional<storage::LogView>& log) {
  assert(log || !needs_log());
  if (!replay_ || stale_) return;
  read_taken();
  std::vector<NamedSource*> stored;
  for (NamedSource& named : replay_->sources) {
    if (std::exchange(named.second.has_stored, false)) stored.push_back(&named);
  }
  if (log) read_stored(*log, stored, false);
  if (!replay_->verifier.has_lost_step()) compared_end_ = position_ + 1;
  drop_if_set_aside();
}

void LiveMatch::read_taken() {
  std::deque<TakenEvents> cursors;
  std::vector<Reading> readings;
  for (auto& [name, source] : replay_->sources) {
    if (!source.taken.empty())
      readings.push_back({source.place, &cursors.emplace_back(replay_->names, source.taken)});
  }
  feed_side_by_side(replay_->verifier, readings);
  for (NamedSource& named : replay_->sources) {
    if (named.second.taken.empty()) continue;
    named.second.taken.clear();
    tell_of_limit(named);
  }
}

void LiveMatch::read_stored(const storage::LogView& log, std::span<NamedSource* const> sources,
                            bool skip_holes) {
  std::deque<StoredEvents> cursors;
  std::vector<Reading> readings;
  for (NamedSource* named : sources) {
    LiveSource& source = named->second;
    if (const std::optional<storage::SourceId> id = log.find_source(name_, named->first)) {
      if (source.checked == 0 && goes_on_from_pruning(log, name_, named->first, *id))
        replay_->verifier.add_pruned_source(replay_->names.intern(named->first));
      readings.push_back({source.place, &cursors.emplace_back(log, *id, replay_->names, source.checked,
                                                              position_, source, skip_holes)});
    }
  }
  feed_side_by_side(replay_->verifier, readings);
  stale_ = stale_ || std::ranges::any_of(cursors, &StoredEvents::met_pruned);
  for (NamedSource* named : sources) tell_of_limit(*named);
}

void LiveMatch::read_past_holes(std::span<NamedSource* const> sources) {
  if (sources.empty()) return;
  read_stored(history_->view_through(position_), sources, true);
  drop_if_set_aside();
}

void LiveMatch::tell_of_limit(NamedSource& source) {
  const SourceStatus& status = replay_->verifier.status(source.second.place);
  if (status.past_limit.empty() || !replay_->verifier.why_set_aside().empty()) return;
  if (std::exchange(source.second.told_of_limit, true)) return;
  listener_->on_problem(
      {name_,
       fmt::format("in match {}, {} {}", in_quotes(name_), in_quotes(source.first), status.shortfall()),
       {{source.first, status.past_limit_at}}});
}

void LiveMatch::drop_if_set_aside() {
  why_set_aside_ = replay_->verifier.why_set_aside();
  if (why_set_aside_.empty()) return;
  tell_of_setting_aside(unjudged_sources());
  replay_.reset();
}

void LiveMatch::tell_of_setting_aside(std::vector<std::pair<std::string, Seq>> sources) {
  listener_->on_problem(
      {name_,
       fmt::format("match {} is set aside, and not checked further: {}", in_quotes(name_), why_set_aside_),
       std::move(sources)});
}

std::vector<std::pair<std::string, Seq>> LiveMatch::unjudged_sources() const {
  std::vector<std::pair<std::string, Seq>> sources;
  if (!replay_) return sources;
  for (const auto& [name, source] : replay_->sources) {
    const SourceStatus& status = replay_->verifier.status(source.place);
    if (!source.ended)
      sources.emplace_back(name, status.past_limit.empty() ? status.seq : status.past_limit_at);
  }
  return sources;
}

bool LiveMatch::is_over(const LiveSource& source) const {
  return source.ended || replay_->verifier.status(source.place).stopped;
}

bool LiveMatch::is_stale() const {
  const bool is_due = events_ >= read_again_at_ || heard_ >= read_again_after_;
  return stale_ || (replay_ && is_due && replay_->verifier.has_lost_step());
}

std::optional<storage::Position> LiveMatch::first_undecided() const {
  if (replay_ && compared_end_ <= position_ && replay_->verifier.has_lost_step()) return compared_end_;
  return stale_ || is_ending() ? std::optional(position_) : std::nullopt;
}

bool LiveMatch::is_ending() const {
  return replay_ && std::ranges::all_of(replay_->sources,
                                        [this](const NamedSource& named) { return is_over(named.second); });
}

std::uint64_t LiveMatch::memory() const { return replay_ ? replay_->verifier.memory() : 0; }

bool LiveMatch::expire(WallTime now) {
  if (!replay_) return now - heard_ >= options_->silence;
  std::vector<NamedSource*> late;
  for (NamedSource& named : replay_->sources) {
    const LiveSource& source = named.second;
    if (source.newest > source.checked && now - source.advanced >= options_->silence) late.push_back(&named);
  }
  read_past_holes(late);
  if (!replay_ || stale_) return false;

  bool over = now - heard_ >= kWaitForLatecomers;
  for (auto& [name, source] : replay_->sources) {
    if (is_over(source)) continue;
    source.ended = now - source.heard >= options_->silence;
    over = over && source.ended;
    if (!source.ended) continue;
    replay_->verifier.close(source.place);
    listener_->on_let_go(name_, name, source.checked);
  }
  return over;
}

void LiveMatch::finish() {
  if (replay_) {
    std::vector<NamedSource*> late;
    for (NamedSource& named : replay_->sources) {
      LiveSource& source = named.second;
      if (!std::exchange(source.ended, true) && source.newest > source.checked) late.push_back(&named);
    }
    read_past_holes(late);
  }
  if (replay_ && replay_->verifier.has_lost_step()) read_from_start(true);
  std::vector<SourceSummary> summaries;
  if (replay_) summaries = replay_->verifier.finish();
  if (replay_ && replay_->verifier.is_sealed()) replay_.reset();
  read_again_at_ = 0;
  first_unjudged_.reset();
  if (listener_->on_end) listener_->on_end(name_, std::move(summaries));
}

}  // namespace hindsight::replay
