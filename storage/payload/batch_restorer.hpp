#pragma once

#include <string>
#include <vector>

#include "schemas/batch/batch_encoder.hpp"
#include "storage/payload/packed_reader.hpp"

namespace hindsight::storage {

// Turns payloads back into the FlatBuffers that subscribers are sent. Its memory is bounded however long it
// is used.
class BatchRestorer {
 public:
  BatchRestorer() = default;
  BatchRestorer(BatchRestorer&&) = delete;

  // A packed batch comes back with the same events, though not always in the bytes that were sent. Throws
  // Damage if it is malformed.
  std::string restore(std::string_view match, std::string_view source, const Payload& payload);

 private:
  BatchEncoder new_encoder();

  Names names_;
  PackedReader reader_{names_};
  std::vector<std::string_view> table_;
  std::string batch_;
  BatchEncoder encoder_ = new_encoder();
};

}  // namespace hindsight::storage
