#pragma once

#include <string>
#include <string_view>

#include "schemas/batch_header.hpp"
#include "schemas/batch_reader.hpp"
#include "storage/layout.hpp"

namespace hindsight::storage {

// A batch that has been checked, hashed and compressed: all the work of storing that needs no log.
struct PreparedBatch {
  BatchHeader header;
  std::string bytes;
  Hash hash{};
  std::string compressed;  // Empty for a small batch, which compresses better in a block with its neighbours.
};

// The batch must have passed a BatchChecker.
PreparedBatch prepare(SealedBatch checked);
// Throws Error if the batch is malformed.
PreparedBatch prepare(std::string bytes, BatchChecker& checker);

std::string compress(std::string_view bytes);
// The result points into `payload` or `buffer`. Throws Damage.
std::string_view decompress(Codec codec, std::string_view payload, std::string& buffer);

}  // namespace hindsight::storage
