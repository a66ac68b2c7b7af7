#pragma once

#include "storage/bytes/damage.hpp"
#include "storage/log/envelope.hpp"
#include "storage/payload/payload_reader.hpp"

namespace hindsight::storage {

// Reads every event of a payload, to see that it can be read and is what its envelope says. Its memory is
// bounded however long it is used.
class PayloadCheck {
 public:
  PayloadCheck() = default;
  PayloadCheck(PayloadCheck&&) = delete;

  // Throws Damage.
  void check(const Envelope& envelope, const Payload& payload) {
    constexpr std::size_t kNamesKept = 4096;
    if (names_.size() > kNamesKept) names_ = Names();
    try {
      reader_.open(payload);
      while (reader_.next() != nullptr) {
      }
    } catch (const Error& error) {
      throw Damage("the batch at position {} is malformed: {}", envelope.position, error.what());
    }
    if (payload.form == Form::packed) return;
    const BatchHeader& header = sent_.open(payload.bytes);
    if (header.match != envelope.match || header.source != envelope.source)
      throw Damage("position {} was edited: its envelope describes another batch", envelope.position);
  }

 private:
  Names names_;
  PayloadReader reader_{names_};
  BatchReader sent_{names_};
};

}  // namespace hindsight::storage
