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
  // Whether an event read so far had a type from a later schema, of which only the number can be shown.
  bool met_newer_type() const;

 private:
  class Decoder;
  std::unique_ptr<Decoder> decoder_;
};

// Reads every event of a batch only to see that it can be read. Its memory is bounded however long it is
// used.
class BatchChecker {
 public:
  BatchChecker() = default;
  BatchChecker(BatchChecker&&) = delete;

  const BatchHeader& check(std::string_view bytes);
  // Whether the batch last checked ends with `source_stopped`.
  bool ends_source() const { return ends_source_; }

 private:
  bool ends_source_ = false;
  Names names_;
  BatchReader reader_{names_};
};

}  // namespace hindsight
