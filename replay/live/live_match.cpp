#include "replay/live/live_match.hpp"

#include <deque>

#include "base/terminal/printable.hpp"
#include "replay/verify/side_by_side.hpp"
#include "schemas/events/limits.hpp"
#include "storage/log/source_scan.hpp"

namespace hindsight::replay {
namespace {

constexpr std::chrono::milliseconds kWaitForLatecomers(400);

class BatchEvents final : public EventCursor {
 public:
  explicit BatchEvents(BatchReader& reader) : reader_(&reader) {}
  const Event* next() override { return reader_->next(); }

 private:
  BatchReader* reader_;
};

}  // namespace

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
    const BatchHeader* header = scan_.next_batch();
    source_->checked = std::max(source_->checked, scan_.last_pruned());
    source_->newest = std::max({source_->newest, source_->checked, header != nullptr ? header->last_seq : 0});
    if (header == nullptr || (header->previous_seq > source_->checked && !skip_holes_)) return false;
    source_->checked = header->last_seq;
    return true;
  }

  storage::SourceScan scan_;
  LiveSource* source_;
  bool skip_holes_;
};

LiveMatch::LiveMatch(std::string name, storage::History& history, storage::Position through, WallTime now,
                     const LiveOptions& options, const LiveListener& listener)
    : name_(std::move(name)),
      history_(&history),
      options_(&options),
      listener_(&listener),
      position_(through),
      verifier_(name_, options.rules, listener.on_finding),
      heard_(now) {
  std::vector<NamedSource*> all;
  for (const storage::StoredSource& stored : history.view_through(through).sources_through(name_, through)) {
    all.push_back(source_named(stored.name, now));
  }
  if (!failed_) read_stored(all, false);
}

LiveMatch::NamedSource* LiveMatch::source_named(const std::string& name, WallTime now) {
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

void LiveMatch::take(const storage::LogRecord& record, WallTime now) {
  const storage::Envelope& envelope = record.envelope;
  position_ = envelope.position;
  heard_ = now;
  NamedSource* named = source_named(envelope.source, now);
  if (named == nullptr) return;
  LiveSource& source = named->second;
  stale_ = stale_ || source.let_go || envelope.first_seq <= source.checked;
  if (stale_) return;
  if (source.newest == source.checked) source.advanced = now;
  source.heard = now;
  source.newest = std::max(source.newest, envelope.last_seq);

  if (record.batch) {
    // A batch that comes before its turn waits in the log.
    if (reader_.open(*record.batch).previous_seq > source.checked) return;
    BatchEvents events(reader_);
    Reading reading{source.place, &events};
    feed_side_by_side(verifier_, {&reading, 1});
    tell_of_limit(*named);
  }
  source.checked = envelope.last_seq;
  source.advanced = now;
  if (source.newest > source.checked) read_stored({&named, 1}, false);
}

void LiveMatch::read_stored(std::span<NamedSource* const> sources, bool skip_holes) {
  if (sources.empty()) return;
  const storage::LogView log = history_->view_through(position_);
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
      read_stored({&late, 1}, true);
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
    read_stored(late, true);
    summaries = verifier_.finish();
  }
  if (listener_->on_end) listener_->on_end(name_, std::move(summaries));
}

}  // namespace hindsight::replay
