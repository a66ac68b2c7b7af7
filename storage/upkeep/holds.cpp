#include "storage/upkeep/holds.hpp"

#include "base/os/shared_file.hpp"
#include "storage/log/directory.hpp"
#include "storage/log/envelope.hpp"
#include "storage/upkeep/sealed_file.hpp"

namespace hindsight::storage {
namespace {

bool has_ledger(const std::filesystem::path& log) {
  std::error_code unknown;
  return std::filesystem::exists(log / kLedgerFile, unknown);
}

}  // namespace

void put_holds(ByteWriter& out, const Holds& holds) {
  out.varint(holds.size());
  for (const auto& [match, hold] : holds) {
    out.text(match);
    out.varint(microseconds_of(hold.placed_at));
    out.text(hold.reason);
  }
}

Holds take_holds(ByteReader& in) {
  Holds holds;
  for (std::uint64_t count = in.varint(); count != 0; --count) {
    Hold& hold = holds[std::string(in.text())];
    hold.placed_at = wall_time_from(in.varint());
    hold.reason = in.text();
  }
  return holds;
}

Holds read_holds(const std::filesystem::path& log) try {
  const std::optional<std::string> stored = read_sealed_file(log / kHoldsFile);
  // The file of holds is written first, so it has been lost.
  if (!stored && has_ledger(log)) throw Error("{} is missing", (log / kHoldsFile).string());
  if (!stored) return {};
  ByteReader in(*stored);
  return take_holds(in);
} catch (const std::exception& error) {
  if (has_ledger(log)) {
    throw UnreadableHolds(
        "{}; nothing is pruned until the worker has filled it again from its ledger, which it does when it "
        "runs and there is no such file",
        error.what());
  }
  throw UnreadableHolds(
      "{}; nothing is pruned until that is mended. Deleting it releases every hold, so first restart any "
      "recorder without --max-age and --max-size, and place the holds again before pruning is allowed to run",
      error.what());
}

// The file of holds is replaced whole, so the lock is on the marker, which stays.
LockedHolds::LockedHolds(const std::filesystem::path& log) : LockedHolds(log, lock_file(log / kMarker)) {}

LockedHolds::LockedHolds(std::filesystem::path log, File lock)
    : log_(std::move(log)), lock_(std::move(lock)), holds_(read_holds(log_)) {}

std::optional<LockedHolds> LockedHolds::try_lock(const std::filesystem::path& log) {
  std::optional<File> lock = try_lock_file(log / kMarker);
  if (!lock) return std::nullopt;
  return LockedHolds(log, std::move(*lock));
}

void LockedHolds::replace(Holds holds) {
  ByteWriter out;
  put_holds(out, holds);
  write_sealed_file(log_ / kHoldsFile, out.view());
  holds_ = std::move(holds);
}

}  // namespace hindsight::storage
