#include "storage/upkeep/prune_job.hpp"

#include "storage/upkeep/holds.hpp"

namespace hindsight::storage {

PruneJob::PruneJob(const PruneRequest& request) {
  for (const auto& [match, sources] : request) {
    for (const std::string& source : sources) to_prune_.emplace_back(match, source);
  }
}

bool PruneJob::work(LogWriter& log, std::chrono::milliseconds time) {
  if (to_prune_.empty()) return true;
  const std::optional<LockedHolds> locked = LockedHolds::try_lock(log.directory());
  if (!locked) return false;
  const auto deadline = std::chrono::steady_clock::now() + time;
  const LogView view = log.view();
  PruningDraft draft;
  std::vector<SourceId> sources;
  for (; !to_prune_.empty() && std::chrono::steady_clock::now() < deadline; to_prune_.pop_front()) {
    const auto& [match, source] = to_prune_.front();
    if (locked->holds().contains(match)) {
      outcome_.spared.insert(match);
    } else if (const std::optional<SourceId> id = view.find_source(match, source)) {
      take_source(view, sources.emplace_back(*id), draft);
    }
  }
  // A power cut may have lost the note that an earlier pruning of these has yet to be reclaimed.
  log.reclaim_also(sources);
  log.prune(draft, {.time = wall_clock_now()});
  log.commit();
  return to_prune_.empty();
}

void PruneJob::take_source(const LogView& log, SourceId id, PruningDraft& draft) {
  const auto& [match, source] = to_prune_.front();
  outcome_.events[match][source] = draft.add(log, id);
  Seq& last = gone_.through[{match, source}];
  for (BatchScan scan = log.batches(id); const StoredBatch* batch = scan.next();) {
    if (batch->is_pruned || batch->position < log.journal().first()) last = batch->seqs.last;
  }
  gone_.first_received = std::min(gone_.first_received, log.first_receipt(id).time);
}

}  // namespace hindsight::storage
