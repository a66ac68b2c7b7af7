#include "replay/live/live_match.hpp"

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/events/limits.hpp"
#include "storage/log/source_scan.hpp"

namespace hindsight::replay {
namespace {

constexpr std::chrono::milliseconds kWaitForLatecomers(400);

}  // namespace

LiveMatch::LiveMatch(std::string name, storage::History& history, storage::Position through, WallTime now,
                     const LiveOptions& options, const LiveListener& listener)
    : name_(std::move(name)),
      history_(&history),
      options_(&options),
      listener_(&listener),
      position_(through),
      verifier_(name_, options.rules, listener.on_finding),
      heard_(now) {
  for (const storage::StoredSource& source : history.view_through(through).sources_through(name_, through)) {
    if (Strand* strand = strand_of(source.name, now)) read_stored(source.name, *strand, false);
  }
}

LiveMatch::Strand* LiveMatch::strand_of(const std::string& source, WallTime now) {
  if (const auto known = strands_.find(source); known != strands_.end()) return &known->second;
  if (strands_.size() == limits::kMaxMatchSources)
    fail(fmt::format("it has more than {} sources", limits::kMaxMatchSources));
  Strand strand{.heard = now, .advanced = now};
  attempt([&] { strand.id = verifier_.add_source(names_.intern(source)); });
  return failed_ ? nullptr : &strands_.emplace(source, strand).first->second;
}

void LiveMatch::take(const storage::LogRecord& entry, WallTime now) {
  const storage::Envelope& envelope = entry.envelope;
  position_ = envelope.position;
  heard_ = now;
  Strand* strand = strand_of(envelope.source, now);
  if (strand == nullptr || failed_) return;
  stale_ = stale_ || strand->let_go || envelope.first_seq <= strand->checked;
  if (stale_) return;
  if (strand->newest == strand->checked) strand->advanced = now;
  strand->heard = now;
  strand->newest = std::max(strand->newest, envelope.last_seq);
  if (!entry.batch) {
    strand->checked = envelope.last_seq;
  } else if (!check(*strand, reader_.open(*entry.batch), reader_, false)) {
    return;
  }
  strand->advanced = now;
  if (strand->newest > strand->checked) read_stored(envelope.source, *strand, false);
}

// False if a batch before it is still to come.
template <class Events>
bool LiveMatch::check(Strand& strand, const BatchHeader& header, Events& events, bool skip_holes) {
  if (header.previous_seq > strand.checked && !skip_holes) return false;
  strand.checked = header.last_seq;
  attempt([&] {
    while (const Event* event = events.next()) {
      verifier_.feed(strand.id, *event);
      strand.stopped = strand.stopped || std::holds_alternative<event::SourceStopped>(event->body);
    }
  });
  return true;
}

void LiveMatch::read_stored(const std::string& source, Strand& strand, bool skip_holes) {
  const storage::LogView log = history_->view_through(position_);
  const std::optional<storage::SourceId> id = log.find_source(name_, source);
  if (!id) return;
  storage::SourceScan scan(log, *id, names_, strand.checked + 1, position_);
  while (!failed_) {
    const BatchHeader* header = scan.next_batch();
    strand.checked = std::max(strand.checked, scan.last_pruned());
    strand.newest = std::max({strand.newest, strand.checked, header != nullptr ? header->last_seq : 0});
    if (header == nullptr || !check(strand, *header, scan, skip_holes)) return;
  }
}

bool LiveMatch::settle(WallTime now) {
  if (failed_) return now - heard_ >= options_->silence;
  bool over = now - heard_ >= kWaitForLatecomers;
  for (auto& [source, strand] : strands_) {
    if (strand.newest > strand.checked && now - strand.advanced >= options_->silence) {
      read_stored(source, strand, true);
    }
    if (strand.stopped || strand.let_go) continue;
    strand.let_go = now - strand.heard >= options_->silence;
    over = over && strand.let_go;
    if (!strand.let_go) continue;
    verifier_.close(strand.id);
    listener_->on_let_go(name_, source, strand.checked);
  }
  if (over) attempt([this] { verifier_.finish(); });
  return over;
}

// One match that is past a limit of the model must not end the checking of the others.
void LiveMatch::attempt(const std::function<void()>& work) {
  try {
    if (!failed_) work();
  } catch (const Error& error) {
    fail(error.what());
  }
}

void LiveMatch::fail(const std::string& reason) {
  if (std::exchange(failed_, true)) return;
  listener_->on_problem(fmt::format("match {} cannot be checked further: {}", in_quotes(name_), reason));
}

}  // namespace hindsight::replay
