#pragma once

#include <memory>
#include <string_view>

#include "schemas/batch/batch_header.hpp"

namespace hindsight {

// Reads batches that nobody has vouched for. It throws Error, with the reason, for any that is malformed.
class BatchReader {
 public:
  // Events' names go into `names`, which must outlive the reader.
  explicit BatchReader(Names& names);
  BatchReader(BatchReader&&) noexcept;
  BatchReader& operator=(BatchReader&&) noexcept;
  ~BatchReader();

  // `bytes` need not be aligned, and must stay valid while their events are read.
  const BatchHeader& open(std::string_view bytes);
  // Null after the last event, or if nothing is open. The event is valid until the next call.
  const Event* next();
  // The same, but what its sender did not know is left unknown, even if this build knows it.
  const Event* next_as_sent();
  // Whether what has been read of this batch had a type or field from a later schema, which is passed over.
  bool met_later_schema() const;
  // The size of its names, and of the text and lists of the events read so far, with nothing shared.
  std::size_t unfolded_bytes() const;

 private:
  class Decoder;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace hindsight
