#include "storage/tail/prunings.hpp"

#include <algorithm>
#include <map>

namespace hindsight::storage {
namespace {

// Reads one block's rows at most, and returns the position after them.
Position read_some_rows(History& history, Position first, Position end,
                        const std::function<void(const EnvelopeRow&)>& take) {
  std::vector<SharedBlock> holders;
  return history.read_rows(first, end, holders, take);
}

std::vector<PrunedEvents> events_pruned_by(History& history, const Envelope& record) {
  std::map<std::pair<std::string, std::string>, std::vector<SeqRange>> by_source;
  for (const PositionRange& range : record.pruned) {
    for (Position next = range.first; next <= range.last;) {
      next = read_some_rows(history, next, range.last + 1, [&](const EnvelopeRow& row) {
        by_source[{std::string(row.match), std::string(row.source)}].push_back(row.seqs);
      });
    }
  }
  std::vector<PrunedEvents> events;
  for (auto& [names, batches] : by_source) {
    std::ranges::sort(batches, {}, &SeqRange::first);
    for (const SeqRange& seqs : batches) {
      const bool goes_on = &seqs != batches.data() && events.back().seqs.last + 1 == seqs.first &&
                           seqs.last - events.back().seqs.first < PrunedEvents::kMostEvents;
      if (!goes_on) events.push_back({names.first, names.second, seqs, record.receipt.time});
      events.back().seqs.last = seqs.last;
    }
  }
  return events;
}

}  // namespace

Prunings read_prunings(History& history, Position first, Position end) {
  constexpr std::uint64_t kMostRows = 500'000;
  Prunings prunings{.end = first};
  std::vector<Envelope> records;
  for (std::uint64_t pruned_rows = 0; prunings.end < end && prunings.end - first + pruned_rows < kMostRows;) {
    prunings.end = read_some_rows(history, prunings.end, end, [&](const EnvelopeRow& row) {
      if (row.is_batch()) return;
      for (const PositionRange& range : records.emplace_back(row.envelope()).pruned)
        pruned_rows += range.last - range.first + 1;
    });
  }
  prunings.found.reserve(records.size());
  for (const Envelope& record : records)
    prunings.found.push_back({record.position, events_pruned_by(history, record)});
  return prunings;
}

}  // namespace hindsight::storage
