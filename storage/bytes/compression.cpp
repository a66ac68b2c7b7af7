#include "storage/bytes/compression.hpp"

#include <zstd.h>

#include <memory>

#include "schemas/events/limits.hpp"
#include "storage/bytes/damage.hpp"

namespace hindsight::storage {

std::string compress(std::string_view bytes) {
  constexpr int kLevel = 1;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  &ZSTD_freeCCtx);
  thread_local std::string scratch;
  if (scratch.size() < ZSTD_compressBound(bytes.size())) scratch.resize(ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), scratch.data(), scratch.size(), bytes.data(), bytes.size(), kLevel);
  if (ZSTD_isError(size) != 0) throw Error("cannot compress a batch: {}", ZSTD_getErrorName(size));
  return scratch.substr(0, size);
}

std::span<char> decompress(std::string_view frame, std::string& buffer) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  &ZSTD_freeDCtx);
  constexpr std::size_t kMostBytes = 4 * limits::kMaxBatchBytes;
  // zstd's codes for "unknown" and "not a frame" are past the limit too.
  const auto expected = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (expected > kMostBytes) throw Damage("a compressed batch has a bad header");
  if (buffer.size() < expected) buffer.resize(expected);
  const std::size_t size =
      ZSTD_decompressDCtx(context.get(), buffer.data(), expected, frame.data(), frame.size());
  if (ZSTD_isError(size) != 0) throw Damage("a batch does not decompress: {}", ZSTD_getErrorName(size));
  return {buffer.data(), size};
}

}  // namespace hindsight::storage
