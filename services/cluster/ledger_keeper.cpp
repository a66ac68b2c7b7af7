#include "services/cluster/ledger_keeper.hpp"

#include <spdlog/spdlog.h>

#include "base/terminal/printable.hpp"
#include "services/cluster/partitions.hpp"
#include "storage/tail/prunings.hpp"
#include "storage/upkeep/sealed_file.hpp"

namespace hindsight::cluster {
namespace {

void apply_change(const HoldChange& change, storage::Holds& holds) {
  holds.erase(change.match);
  if (change.hold) holds.emplace(change.match, *change.hold);
}

}  // namespace

LedgerKeeper::LedgerKeeper(Ledger ledger, const std::filesystem::path& log, const storage::Tail& tail)
    : ledger_(std::move(ledger)), log_(log), history_(log, tail) {}

// Every entry may be written or taken in again, so what cannot be believed is simply forgotten.
void LedgerKeeper::load() {
  agreed_ = {};
  try {
    if (const std::optional<std::string> stored = storage::read_sealed_file(log_ / kLedgerFile)) {
      storage::ByteReader in(*stored);
      agreed_ = {in.varint(), {storage::Position{in.varint()}, in.varint()}, storage::take_holds(in)};
    }
  } catch (const storage::Damage& damage) {
    spdlog::warn("{}; the ledger is read afresh", printable(damage.what()));
  }
  if (!history_.has(agreed_.mark) || ledger_.last() < agreed_.seq) agreed_ = {};
  saved_ = agreed_.mark.end;
}

void LedgerKeeper::save() {
  storage::ByteWriter out;
  out.varint(agreed_.seq);
  out.varint(to_number(agreed_.mark.end));
  out.varint(agreed_.mark.hash);
  storage::put_holds(out, agreed_.holds);
  storage::write_sealed_file(log_ / kLedgerFile, out.view());
  saved_ = agreed_.mark.end;
}

// Releases go before prunings and new holds after them, so that no pruning seems to be of a held match.
// Returns true if there is more.
bool LedgerKeeper::record(bool moves_seq) {
  constexpr std::uint64_t kPositionsBetweenSaves = 1U << 20U;
  const storage::Position end = history_.end();
  storage::Holds holds = agreed_.holds;
  std::vector<LedgerEntry> entries;
  const storage::Holds now = storage::read_holds(log_);
  for (const auto& [match, hold] : agreed_.holds) {
    if (!now.contains(match))
      apply_change(std::get<HoldChange>(entries.emplace_back(HoldChange{match})), holds);
  }
  storage::Prunings prunings = storage::read_prunings(history_, agreed_.mark.end, end);
  for (storage::Pruning& pruning : prunings.found)
    std::ranges::move(pruning.events, std::back_inserter(entries));
  for (const auto& [match, hold] : now) {
    const auto known = holds.find(match);
    if (prunings.end == end && (known == holds.end() || known->second != hold))
      apply_change(std::get<HoldChange>(entries.emplace_back(HoldChange{match, hold})), holds);
  }
  if (!entries.empty()) {
    const std::uint64_t seq = ledger_.append(entries);
    if (moves_seq) agreed_.seq = seq;
  }
  if (prunings.end != agreed_.mark.end) agreed_.mark = history_.mark_at(prunings.end);
  agreed_.holds = std::move(holds);
  if (!entries.empty() || prunings.end - saved_ >= kPositionsBetweenSaves) save();
  history_.close_if_idle();
  return prunings.end != end;
}

bool LedgerKeeper::record_some() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || std::chrono::steady_clock::now() < record_at_) return false;
  record_at_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  if (record(true)) record_at_ = {};
  return true;
}

void LedgerKeeper::record_all() {
  const std::scoped_lock lock(mutex_);
  while (record(true)) {
  }
}

// What was done while the worker was stopped goes in first, and so is the last word when all is read back.
void LedgerKeeper::catch_up(recorder::WriteLoop& loop) {
  constexpr std::size_t kPruningsACommit = 4096;
  const std::scoped_lock lock(mutex_);
  load();
  while (record(false)) {
  }
  std::vector<storage::PrunedEvents> prunings;
  const std::uint64_t seq = ledger_.read(agreed_.seq, [&](LedgerEntry entry) {
    if (auto* events = std::get_if<storage::PrunedEvents>(&entry)) prunings.push_back(std::move(*events));
    const auto* change = std::get_if<HoldChange>(&entry);
    if (change != nullptr || prunings.size() == kPruningsACommit) adopt_prunings(prunings, loop);
    if (change != nullptr) adopt_hold(*change);
  });
  adopt_prunings(prunings, loop);
  if (std::exchange(agreed_.seq, seq) == seq) return;
  loop.change_log([](storage::LogWriter& log) { log.reclaim_space(); });
  agreed_.mark = history_.mark_at(history_.end());
  save();
}

void LedgerKeeper::adopt_hold(const HoldChange& change) {
  storage::LockedHolds locked(log_);
  storage::Holds holds = locked.holds();
  apply_change(change, holds);
  if (holds != locked.holds()) locked.replace(std::move(holds));
  apply_change(change, agreed_.holds);
}

// A backup may have what was pruned since it was made. A hold keeps that, but lets nothing more come back.
void LedgerKeeper::adopt_prunings(std::vector<storage::PrunedEvents>& prunings, recorder::WriteLoop& loop) {
  if (prunings.empty()) return;
  const storage::LockedHolds locked(log_);
  loop.change_log([&](storage::LogWriter& log) {
    log.repack_all();
    for (const storage::PrunedEvents& events : prunings) {
      const storage::LogView view = log.view();
      const std::optional<storage::SourceId> source = view.find_source(events.match, events.source);
      storage::PruningDraft draft;
      if (!source || draft.add(view, *source, events.seqs) == 0) continue;
      if (locked.holds().contains(events.match)) {
        spdlog::warn(
            "source {} of match {} was pruned after this copy was made, and is spared since it is held",
            printable(in_quotes(events.source)), printable(in_quotes(events.match)));
      } else {
        log.prune(draft, {.time = events.pruned_at});
      }
    }
    for (const storage::PrunedEvents& events : prunings) log.keep_out(events);
  });
  prunings.clear();
}

}  // namespace hindsight::cluster
