#include "storage/upkeep/holds.hpp"

#include "base/os/shared_file.hpp"
#include "storage/log/directory.hpp"
#include "storage/log/envelope.hpp"
#include "storage/upkeep/sealed_file.hpp"

namespace hindsight::storage {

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
  if (!stored) return {};
  ByteReader in(*stored);
  return take_holds(in);
} catch (const std::exception& error) {
  throw UnreadableHolds(
      "{}; nothing is pruned until that is mended, or it is deleted and its holds placed again",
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
