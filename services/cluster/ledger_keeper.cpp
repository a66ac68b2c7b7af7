#include "services/cluster/ledger_keeper.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "base/terminal/printable.hpp"
#include "services/cluster/partitions.hpp"
#include "storage/log/directory.hpp"
#include "storage/tail/prunings.hpp"
#include "storage/upkeep/sealed_file.hpp"

namespace hindsight::cluster {
namespace {

void apply_change(const HoldChange& change, storage::Holds& holds) {
  holds.erase(change.match);
  if (change.hold) holds.emplace(change.match, *change.hold);
}

// A hold that was released and placed again is another hold, though the match is the same.
bool has_hold(const storage::Holds& holds, const std::string& match, const storage::Hold& hold) {
  const auto found = holds.find(match);
  return found != holds.end() && found->second.placed_at == hold.placed_at;
}

// Both are empty if the file of holds cannot be read.
std::optional<storage::Holds> readable_holds(const std::filesystem::path& log) try {
  return storage::read_holds(log);
} catch (const storage::UnreadableHolds&) {
  return std::nullopt;
}

std::optional<storage::LockedHolds> lock_readable_holds(const std::filesystem::path& log) try {
  return storage::LockedHolds(log);
} catch (const storage::UnreadableHolds&) {
  return std::nullopt;
}

void warn_of_held_events(const std::string& match) {
  spdlog::warn(
      "this log lacks events of match {}, which is held: they were pruned from a copy that did not have the "
      "hold. That pruning is kept out of the ledger and the stream, so a rebuild gets back those that the "
      "stream still has",
      printable(in_quotes(match)));
}

}  // namespace

LedgerKeeper::LedgerKeeper(Ledger ledger, const std::filesystem::path& log, const storage::Tail& tail)
    : ledger_(std::move(ledger)), log_(log), history_(log, tail) {}

// Every entry may be written or taken in again, so what cannot be believed is simply forgotten.
void LedgerKeeper::load() {
  agreed_ = {};
  try {
    if (const std::optional<std::string> stored = storage::read_sealed_file(log_ / storage::kLedgerFile)) {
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
  storage::write_sealed_file(log_ / storage::kLedgerFile, out.view());
  saved_ = agreed_.mark.end;
}

// Nobody else writes the file once it is lost, so a hold that is absent from it was always released by
// someone.
void LedgerKeeper::fill_missing_holds() {
  const auto has = [this](const char* file) {
    std::error_code unknown;
    return std::filesystem::exists(log_ / file, unknown) || unknown;
  };
  if (has(storage::kHoldsFile)) return;
  const File lock = lock_file(log_ / storage::kMarker);
  if (has(storage::kHoldsFile)) return;
  storage::ByteWriter out;
  storage::put_holds(out, agreed_.holds);
  storage::write_sealed_file(log_ / storage::kHoldsFile, out.view());
  if (!has(storage::kLedgerFile)) return;
  spdlog::warn(
      "{} was missing, and is filled again from the ledger; place again any hold that had not reached it",
      printable((log_ / storage::kHoldsFile).string()));
}

// Releases go before prunings and new holds after them, so that no pruning seems to be of a held match.
// `in_ledger` is the holds that the ledger has now, which a restored log may not know of. It loses those that
// are released. Returns true if there is more.
bool LedgerKeeper::record(storage::Holds& in_ledger, bool moves_seq) {
  constexpr std::uint64_t kPositionsBetweenSaves = 1U << 20U;
  const storage::Position end = history_.end();
  storage::Holds holds = agreed_.holds;
  std::vector<LedgerEntry> entries;
  fill_missing_holds();
  const storage::Holds now = readable_holds(log_).value_or(agreed_.holds);
  std::set<std::string> released;
  for (const auto& [match, hold] : agreed_.holds) {
    if (has_hold(now, match, hold)) continue;
    holds.erase(match);
    if (!has_hold(in_ledger, match, hold)) continue;
    apply_change(std::get<HoldChange>(entries.emplace_back(HoldChange{match})), in_ledger);
    released.insert(match);
  }
  storage::Prunings prunings = storage::read_prunings(history_, agreed_.mark.end, end);
  std::set<std::string> lacking;
  for (storage::Pruning& pruning : prunings.found) {
    for (storage::PrunedEvents& events : pruning.events) {
      if (in_ledger.contains(events.match)) {
        lacking.insert(events.match);
      } else {
        entries.emplace_back(std::move(events));
      }
    }
  }
  for (const auto& [match, hold] : now) {
    const auto known = holds.find(match);
    if (prunings.end == end && (known == holds.end() || known->second != hold))
      apply_change(std::get<HoldChange>(entries.emplace_back(HoldChange{match, hold})), holds);
  }
  if (!entries.empty()) {
    const std::uint64_t seq = ledger_.append(entries);
    if (moves_seq) agreed_.seq = seq;
  }
  for (const std::string& match : released)
    spdlog::info("the hold on match {} was released", printable(in_quotes(match)));
  for (const std::string& match : lacking) warn_of_held_events(match);
  if (prunings.end != agreed_.mark.end) agreed_.mark = history_.mark_at(prunings.end);
  agreed_.holds = std::move(holds);
  if (!entries.empty() || prunings.end - saved_ >= kPositionsBetweenSaves) save();
  history_.close_if_idle();
  return prunings.end != end;
}

bool LedgerKeeper::record_while_running() {
  storage::Holds in_ledger = agreed_.holds;
  return record(in_ledger, true);
}

bool LedgerKeeper::record_some() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || std::chrono::steady_clock::now() < record_at_) return false;
  record_at_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  if (record_while_running()) record_at_ = {};
  storage::read_holds(log_);  // It throws if the file is damaged, which the operator must hear of.
  return true;
}

void LedgerKeeper::record_all() {
  const std::scoped_lock lock(mutex_);
  while (record_while_running()) {
  }
}

// What was done while the worker was stopped goes in first, and so is the last word when all is read back.
void LedgerKeeper::catch_up(recorder::WriteLoop& loop) {
  constexpr std::size_t kPruningsACommit = 4096;
  const std::scoped_lock lock(mutex_);
  load();
  storage::Holds in_ledger = agreed_.holds;
  ledger_.read(agreed_.seq, [&in_ledger](const LedgerEntry& entry) {
    if (const auto* change = std::get_if<HoldChange>(&entry)) apply_change(*change, in_ledger);
  });
  while (record(in_ledger, false)) {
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
  if (std::optional<storage::LockedHolds> locked = lock_readable_holds(log_)) {
    storage::Holds holds = locked->holds();
    apply_change(change, holds);
    if (holds != locked->holds()) locked->replace(std::move(holds));
  }
  apply_change(change, agreed_.holds);
}

// A backup may have what was pruned since it was made. A hold keeps that, but lets nothing more come back.
void LedgerKeeper::adopt_prunings(std::vector<storage::PrunedEvents>& prunings, recorder::WriteLoop& loop) {
  if (prunings.empty()) return;
  const std::optional<storage::LockedHolds> locked = lock_readable_holds(log_);
  const storage::Holds& holds = locked ? locked->holds() : agreed_.holds;
  loop.change_log([&](storage::LogWriter& log) {
    log.repack_all();
    for (const storage::PrunedEvents& events : prunings) {
      const storage::LogView view = log.view();
      const std::optional<storage::SourceId> source = view.find_source(events.match, events.source);
      storage::PruningDraft draft;
      if (!source || draft.add(view, *source, events.seqs) == 0) continue;
      if (holds.contains(events.match)) {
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
