#include "storage/upkeep/salvage.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/os/shared_file.hpp"
#include "base/terminal/printable.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/log/salvaged_records.hpp"
#include "storage/upkeep/backup.hpp"
#include "storage/upkeep/holds.hpp"

namespace hindsight::storage {
namespace {

// Appends each record that is whole to a new log, and reports the rest.
class Salvager {
 public:
  Salvager(LogWriter& copy, SalvageReport& report) : copy_(&copy), report_(&report) {}

  void take(SalvagedRecord record) {
    const Position position = record.position;
    const std::optional<Envelope>& envelope = record.envelope;
    lose_up_to(position);
    next_ = position + 1;
    if (!envelope && record.batch)
      report_->losses.push_back(fmt::format("position {}: who sent the batch, and when", position));
    if (envelope && !envelope->is_batch()) return take_pruning(*envelope);
    if (record.is_pruned) return take_pruned_batch(record);
    if (const std::optional<PreparedBatch> batch = checked_batch(record)) {
      const Appended appended =
          copy_->append(*batch, envelope ? envelope->receipt : Receipt{.time = wall_clock_now()});
      report_->events += appended.new_events;
      if (!appended.conflict) return;
    }
    report_->losses.push_back(envelope ? fmt::format("position {}: events {} to {} of source {} in match {}",
                                                     position, envelope->first_seq, envelope->last_seq,
                                                     in_quotes(envelope->source), in_quotes(envelope->match))
                                       : fmt::format("position {}: everything", position));
  }

  void lose_up_to(Position end) {
    if (next_ < end) report_->losses.push_back(fmt::format("positions {} to {}: everything", next_, end - 1));
  }

  // Keeps out the pruned batches whose record of pruning was lost, and warns of those that have no name left.
  void finish_prunings() {
    take_pruning({.receipt = {.time = wall_clock_now()}, .pruned = {{Position{}, next_}}});
    if (nameless_ == 0) return;
    report_->damage.push_back(fmt::format(
        "it is not known whose {} pruned batches were, so the copy stores them if they are sent again",
        nameless_));
  }

 private:
  void take_pruned_batch(const SalvagedRecord& record) {
    const std::optional<Envelope>& envelope = record.envelope;
    if (!envelope || envelope->source.empty()) return void(++nameless_);
    pruned_.emplace(
        record.position,
        PrunedEvents{envelope->match, envelope->source, {envelope->first_seq, envelope->last_seq}});
  }

  // The copy drops these events if they come again, and knows that their match is not whole.
  void take_pruning(const Envelope& record) {
    std::vector<PrunedEvents> batches;
    for (const PositionRange& range : record.pruned) {
      for (auto each = pruned_.lower_bound(range.first); each != pruned_.end() && each->first <= range.last;
           each = pruned_.erase(each))
        batches.push_back(std::move(each->second));
    }
    std::ranges::sort(batches, {}, [](const PrunedEvents& each) {
      return std::tie(each.match, each.source, each.seqs.first);
    });
    for (auto next = batches.begin(); next != batches.end();) {
      PrunedEvents events = std::move(*next++);
      for (; next != batches.end() && goes_on(events, *next); ++next) events.seqs.last = next->seqs.last;
      events.pruned_at = record.receipt.time;
      copy_->keep_out(events);
      copy_->commit_if_large();
    }
  }

  static bool goes_on(const PrunedEvents& events, const PrunedEvents& next) {
    return next.match == events.match && next.source == events.source &&
           next.seqs.first == events.seqs.last + 1 &&
           next.seqs.last - events.seqs.first < PrunedEvents::kMostEvents;
  }

  std::optional<PreparedBatch> checked_batch(SalvagedRecord& record) {
    if (!record.batch) return std::nullopt;
    try {
      return preparer_.prepare(std::move(*record.batch));
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  LogWriter* copy_;
  SalvageReport* report_;
  BatchPreparer preparer_;
  Position next_{};
  std::map<Position, PrunedEvents> pruned_;  // The batches whose record of pruning has yet to come.
  std::uint64_t nameless_ = 0;
};

}  // namespace

SalvageReport salvage(const std::filesystem::path& from, const std::filesystem::path& to,
                      const Progress& progress) {
  const std::optional<File> at_rest = exclude_writers(from);
  if (!at_rest) throw Error("the log {} is being written: stop its recorder, or use backup", from.string());
  check_copy_target(from, to);
  SalvageReport report;
  const SalvagedRecords records(from);
  report.damage = records.damage();
  if (records.size() == 0 && !is_log(from)) throw Error("{} is not a Hindsight log", from.string());
  try {
    if (is_log(from)) read_log_id(from);  // A later format must not be taken for damage.
  } catch (const Damage& damage) {
    report.damage.emplace_back(damage.what());
  }

  LogWriter copy(to, {.is_copy = true});
  Salvager salvager(copy, report);
  std::uint64_t done = 0;
  records.for_each([&](SalvagedRecord record) {
    salvager.take(std::move(record));
    copy.commit_if_large();
    if (progress) progress(++done, records.size());
  });
  salvager.finish_prunings();
  // A file of holds that is damaged goes too, and keeps the copy from being pruned until it is seen to.
  if (const auto holds = read_file_if_present(from / kHoldsFile)) replace_file(to / kHoldsFile, *holds);
  copy.finish_copy();
  const std::uint64_t durable_size = read_durable_size(from);
  salvager.lose_up_to(Position{durable_size});
  if (durable_size == 0 && !report.damage.empty())
    report.losses.emplace_back("perhaps the end of the log, whose size is not known");
  return report;
}

}  // namespace hindsight::storage
