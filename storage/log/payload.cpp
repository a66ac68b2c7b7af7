#include "storage/log/payload.hpp"

#include "storage/log/batch_filter.hpp"
#include "storage/log/big_endian.hpp"
#include "storage/log/compression.hpp"
#include "storage/log/layout.hpp"

namespace hindsight::storage {
namespace {

constexpr std::size_t kRunBytes = 8;

std::string run_bytes(BatchFilter::Run run) {
  return to_big_endian(std::uint64_t{run.first} << 32U | run.words);
}

BatchFilter::Run take_run(std::string_view& payload) {
  const std::uint64_t both = from_big_endian(payload.substr(0, kRunBytes));
  payload.remove_prefix(kRunBytes);
  return {static_cast<std::uint32_t>(both >> 32U), static_cast<std::uint32_t>(both)};
}

std::string compressed_payload(std::string_view batch) {
  const BatchFilter filter = BatchFilter::of(batch);
  thread_local std::string filtered;
  filtered = batch;
  filter.apply(filtered);
  return run_bytes(filter.events) + run_bytes(filter.ticks) + compress(filtered);
}

}  // namespace

PreparedBatch prepare(SealedBatch checked) {
  PreparedBatch batch{std::move(checked.header), std::move(checked.bytes), {}, {}};
  batch.hash = sha256({batch.bytes});
  if (batch.bytes.size() >= kCompressFromBytes) batch.compressed = compressed_payload(batch.bytes);
  return batch;
}

PreparedBatch prepare(std::string bytes, BatchChecker& checker) {
  BatchHeader header = checker.check(bytes);
  return prepare({std::move(header), std::move(bytes)});
}

std::string_view batch_bytes(const layout::BatchValue& value, std::string& buffer) {
  std::string_view payload = value.payload;
  if (value.codec != Codec::zstd) return payload;
  const BatchFilter filter{take_run(payload), take_run(payload)};
  const std::span<char> bytes = decompress(payload, buffer);
  filter.undo(bytes);
  return {bytes.data(), bytes.size()};
}

}  // namespace hindsight::storage
