#pragma once

#include <optional>
#include <vector>

#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/batch_tools/upgrade.hpp"
#include "storage/payload/packed_reader.hpp"

namespace hindsight::storage {

// Reads the events of a batch in either form. It throws Error, with the reason, for one that is malformed.
class PayloadReader {
 public:
  // Events' names go into `names`, which must outlive the reader.
  explicit PayloadReader(Names& names) : names_(&names), packed_(names), upgrader_(names) {}

  // Returns the last seq sent before the batch. Its bytes must stay valid while its events are read.
  Seq open(const Payload& payload);
  // The same for packed batches that share a table of names, which is given once for them all.
  void use_names(std::span<const std::string_view> table) { packed_.use_names(table); }
  Seq open(const PackedParts& parts, SeqRange seqs);

  // Null after the last event, or if nothing is open. The event is valid until the next call.
  const Event* next() {
    if (form_ == Form::as_sent) return sent_->next();
    Event* event = packed_.next();
    if (event != nullptr) upgrader_.upgrade(*event);
    return event;
  }

 private:
  Names* names_;
  Form form_ = Form::packed;
  std::optional<BatchReader> sent_;
  PackedReader packed_;
  std::vector<std::string_view> table_;
  EventUpgrader upgrader_;
};

}  // namespace hindsight::storage
