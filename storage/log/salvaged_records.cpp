#include "storage/log/salvaged_records.hpp"

#include <utility>

#include "storage/log/big_endian.hpp"
#include "storage/log/damage.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/payload.hpp"
#include "storage/log/scavenge.hpp"

namespace hindsight::storage {

SalvagedRecords::SalvagedRecords(const std::filesystem::path& directory) {
  std::uint64_t misshapen = 0;
  damage_ = scavenge(directory, [&](std::string_view key, std::string_view value) {
    try {
      add(key, value);
    } catch (const Damage&) {
      ++misshapen;
    }
  });
  if (misshapen != 0) damage_.push_back(fmt::format("{} entries are of no known shape", misshapen));
}

// An envelope's key is one number, and a batch's is two.
void SalvagedRecords::add(std::string_view key, std::string_view value) {
  if (key.size() == kNumberBytes) {
    const Position position = layout::read_envelope_key(key);
    const Extent leaf = keep(layout::read_envelope_value(position, value).leaf);
    found_[position].envelope = leaf;
    return;
  }
  const layout::BatchValue batch = layout::read_batch_value(value);
  Found& found = found_[batch.position];
  found.is_pruned = found.is_pruned || batch.codec == Codec::pruned;
  if (!found.is_pruned) found.batch = keep(value);
}

SalvagedRecords::Extent SalvagedRecords::keep(std::string_view bytes) {
  file_.write(bytes);
  return {std::exchange(file_size_, file_size_ + bytes.size()), bytes.size()};
}

std::string SalvagedRecords::read(Extent extent) const {
  std::string bytes(extent.size, '\0');
  file_.read_at(extent.offset, bytes);
  return bytes;
}

std::optional<Envelope> SalvagedRecords::read_envelope(Extent extent) const try {
  return decode_envelope(read(extent));
} catch (const Damage&) {
  return std::nullopt;
}

std::optional<std::string> SalvagedRecords::read_batch(Extent extent) const try {
  const std::string stored = read(extent);
  std::string buffer;
  return std::string(batch_bytes(layout::read_batch_value(stored), buffer));
} catch (const Damage&) {
  return std::nullopt;
}

void SalvagedRecords::for_each(const std::function<void(SalvagedRecord)>& take) const {
  for (const auto& [position, found] : found_)
    take({position, read_envelope(found.envelope), read_batch(found.batch), found.is_pruned});
}

}  // namespace hindsight::storage
