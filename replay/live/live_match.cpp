#include "replay/live/live_match.hpp"

#include <cassert>
#include <deque>

#include "base/os/prefetch.hpp"
#include "base/terminal/printable.hpp"
#include "replay/verify/side_by_side.hpp"
#include "schemas/events/limits.hpp"
#include "storage/log/source_scan.hpp"

namespace hindsight::replay {
namespace {

constexpr std::chrono::milliseconds kWaitForLatecomers(400);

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

// A source's stored events after those already checked. It keeps the source's record up to date as it goes.
class LiveMatch::StoredEvents final : public EventCursor {
 public:
  StoredEvents(const storage::LogView& log, storage::SourceId id, Names& names, storage::Position through,
               LiveSource& source, bool skip_holes)
      : scan_(log, id, names, source.checked + 1, through), source_(&source), skip_holes_(skip_holes) {}

  const Event* next() override {
    const Event* event = scan_.next();
    while (event == nullptr && open_next_batch()) event = scan_.next();
    return event;
  }

 private:
  bool open_next_batch() {
    const std::optional<storage::SourceScan::Batch> batch = scan_.next_batch();
    source_->checked = std::max(source_->checked, scan_.last_pruned());
    source_->newest = std::max({source_->newest, source_->checked, batch ? batch->seqs.last : 0});
    if (!batch || (batch->previous_seq > source_->checked && !skip_holes_)) return false;
    source_->checked = batch->seqs.last;
    source_->advanced = source_->heard;
    return true;
  }

  storage::SourceScan scan_;
  LiveSource* source_;
  bool skip_holes_;
};

LiveMatch::LiveMatch(std::string name, storage::History& history, std::optional<storage::Position> through,
                     WallTime now, const LiveOptions& options, const LiveListener& listener)
    : name_(std::move(name)),
      history_(&history),
      options_(&options),
      listener_(&listener),
      position_(through.value_or(storage::Position{})),
      verifier_(name_, options.rules, listener.on_finding),
      heard_(now) {
  if (!through) return;
  const storage::LogView log = history.view_through(position_);
  std::vector<NamedSource*> all;
  for (const storage::StoredSource& stored : log.sources_through(name_, position_))
    all.push_back(source_named(stored.name, now));
  if (!failed_) read_stored(log, all, false);
}

LiveMatch::NamedSource* LiveMatch::source_named(std::string_view name, WallTime now) {
  if (failed_) return nullptr;
  if (const auto known = sources_.find(name); known != sources_.end()) return &*known;
  if (sources_.size() == limits::kMaxMatchSources) {
    failed_ = true;
    listener_->on_problem(fmt::format("match {} cannot be checked further: it has more than {} sources",
                                      in_quotes(name_), limits::kMaxMatchSources));
    return nullptr;
  }
  const LiveSource source{.place = verifier_.add_source(names_.intern(name)), .heard = now, .advanced = now};
  return &*sources_.emplace(name, source).first;
}

void LiveMatch::take(const storage::EnvelopeRow& row, WallTime now) {
  position_ = row.position;
  heard_ = now;
  NamedSource* named = source_named(row.source, now);
  if (named == nullptr) return;
  LiveSource& source = named->second;
  stale_ = stale_ || source.let_go || row.seqs.first <= source.checked;
  if (stale_) return;
  if (source.newest == source.checked) source.advanced = now;
  source.heard = now;
  source.newest = std::max(source.newest, row.seqs.last);

  // A batch that comes before its turn waits in the log.
  if (row.journaled.empty()) {
    source.has_stored = true;
  } else if (row.previous_seq <= source.checked && !source.has_stored) {
    source.taken.push_back(row.journaled_payload());
    source.checked = row.seqs.last;
    source.advanced = now;
    source.has_stored = source.newest > source.checked;
  }
}

bool LiveMatch::needs_log() const {
  return std::ranges::any_of(sources_, [](const NamedSource& named) { return named.second.has_stored; });
}

void LiveMatch::check(const std::optional<storage::LogView>& log) {
  assert(log || !needs_log());
  const bool goes_on = !failed_ && !stale_;
  if (goes_on) read_taken();
  std::vector<NamedSource*> stored;
  for (NamedSource& named : sources_) {
    named.second.taken.clear();
    if (std::exchange(named.second.has_stored, false)) stored.push_back(&named);
  }
  if (goes_on && log) read_stored(*log, stored, false);
}

void LiveMatch::read_taken() {
  std::deque<TakenEvents> cursors;
  std::vector<Reading> readings;
  for (auto& [name, source] : sources_) {
    if (!source.taken.empty())
      readings.push_back({source.place, &cursors.emplace_back(names_, source.taken)});
  }
  feed_side_by_side(verifier_, readings);
  for (NamedSource& named : sources_) {
    if (!named.second.taken.empty()) tell_of_limit(named);
  }
}

void LiveMatch::read_stored(const storage::LogView& log, std::span<NamedSource* const> sources,
                            bool skip_holes) {
  std::deque<StoredEvents> cursors;
  std::vector<Reading> readings;
  for (NamedSource* source : sources) {
    if (const std::optional<storage::SourceId> id = log.find_source(name_, source->first)) {
      readings.push_back({source->second.place,
                          &cursors.emplace_back(log, *id, names_, position_, source->second, skip_holes)});
    }
  }
  feed_side_by_side(verifier_, readings);
  for (NamedSource* source : sources) tell_of_limit(*source);
}

void LiveMatch::tell_of_limit(NamedSource& source) {
  const SourceStatus& status = verifier_.status(source.second.place);
  if (status.past_limit.empty() || std::exchange(source.second.told_of_limit, true)) return;
  listener_->on_problem(
      fmt::format("in match {}, {} {}", in_quotes(name_), in_quotes(source.first), status.shortfall()));
}

bool LiveMatch::expire(WallTime now) {
  if (failed_) return now - heard_ >= options_->silence;
  bool over = now - heard_ >= kWaitForLatecomers;
  for (NamedSource& named : sources_) {
    LiveSource& source = named.second;
    if (source.newest > source.checked && now - source.advanced >= options_->silence) {
      NamedSource* const late = &named;
      read_stored(history_->view_through(position_), {&late, 1}, true);
    }
    if (verifier_.status(source.place).stopped || source.let_go) continue;
    source.let_go = now - source.heard >= options_->silence;
    over = over && source.let_go;
    if (!source.let_go) continue;
    verifier_.close(source.place);
    listener_->on_let_go(name_, named.first, source.checked);
  }
  return over;
}

void LiveMatch::finish() {
  std::vector<SourceSummary> summaries;
  if (!failed_) {
    std::vector<NamedSource*> late;
    for (NamedSource& named : sources_) {
      if (named.second.newest > named.second.checked && !named.second.let_go) late.push_back(&named);
    }
    if (!late.empty()) read_stored(history_->view_through(position_), late, true);
    summaries = verifier_.finish();
  }
  if (listener_->on_end) listener_->on_end(name_, std::move(summaries));
}

}  // namespace hindsight::replay
