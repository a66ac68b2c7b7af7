#pragma once

#include <string>
#include <string_view>

#include "schemas/batch/batch_header.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::storage {

namespace layout {
struct BatchValue;
}

// Compressing before the write-ahead log leaves each sync far less to write. A smaller batch compresses
// better in a block with its neighbours.
inline constexpr std::size_t kCompressFromBytes = 8192;

// A batch that has been checked, hashed and compressed: all the work of storing that needs no log.
struct PreparedBatch {
  BatchHeader header;
  std::string bytes;
  Hash hash{};
  std::string compressed;  // Empty for a small batch.
};

// The batch must have passed a BatchChecker.
PreparedBatch prepare(SealedBatch checked);
// Throws Error if the batch is malformed.
PreparedBatch prepare(std::string bytes, BatchChecker& checker);

// The batch as it was sent. The result points into `value` or `buffer`. Throws Damage.
std::string_view batch_bytes(const layout::BatchValue& value, std::string& buffer);

}  // namespace hindsight::storage
