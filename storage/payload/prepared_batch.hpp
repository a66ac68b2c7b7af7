#pragma once

#include <optional>
#include <string>

#include "schemas/batch_tools/batch_reader.hpp"
#include "storage/payload/packer.hpp"
#include "storage/payload/payload.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::storage {

// A batch that has been checked, packed and hashed: all the work of storing that needs no log.
struct PreparedBatch {
  BatchHeader header{};
  std::string sent{};    // A log needs it only if it is the payload.
  std::string packed{};  // Empty if it is to be stored as sent.
  Hash hash{};           // Of its payload.
  bool ends_source = false;

  Form form() const { return packed.empty() ? Form::as_sent : Form::packed; }
  Payload payload() const {
    return {form(), {header.first_seq, header.last_seq}, packed.empty() ? sent : packed};
  }
};

// Checks batches that nobody has vouched for. Its memory is bounded however long it is used.
class BatchPreparer {
 public:
  BatchPreparer() = default;
  BatchPreparer(BatchPreparer&&) = delete;

  // Packs the batch unless that would lose something, or leave it too large to send to a subscriber. `form`
  // is a choice that was made already, and only a type or field from a later schema overrules it. Throws
  // Error, with the reason, if the batch is malformed.
  PreparedBatch prepare(std::string sent, std::optional<Form> form = std::nullopt);

 private:
  bool stays_within_limits(const PreparedBatch& batch) const;

  Names names_;
  BatchReader reader_{names_};
  Packer packer_;
};

}  // namespace hindsight::storage
