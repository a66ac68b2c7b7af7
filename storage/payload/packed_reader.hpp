#pragma once

#include <span>
#include <vector>

#include "schemas/batch_tools/event_lists.hpp"
#include "schemas/events/event_check.hpp"
#include "storage/payload/packed_numbers.hpp"
#include "storage/payload/packed_parts.hpp"
#include "storage/payload/payload.hpp"

namespace hindsight::storage {

// Reads the events of a packed batch. It trusts nothing in the bytes, and throws Damage.
class PackedReader {
 public:
  // Events' names go into `names`, which must outlive the reader.
  explicit PackedReader(Names& names) : names_(&names) {}

  // Takes the table of names for the batches that are opened from now on.
  void use_names(std::span<const std::string_view> table);
  // Returns the last seq sent before the batch. The parts must stay valid while their events are read.
  Seq open(const PackedParts& parts, SeqRange seqs);
  // Null after the last event, or if nothing is open. The event is valid until the next call.
  Event* next();

 private:
  template <std::size_t Type>
  static void read_body(PackedReader& self, std::uint64_t given, EventCheck& check);
  template <class Member>
  HINDSIGHT_INLINE Member read();
  template <class Item>
  std::span<const Item> read_list();
  std::span<const Extra> read_extra();
  [[noreturn]] void refuse(std::string_view problem) const;

  Names* names_;
  std::vector<Name> table_;  // By number.
  ByteReader uses_;
  ByteReader readings_;
  ByteReader bodies_;
  PackedClock clock_;
  LastNumbers last_;
  std::uint64_t left_ = 0;
  Event event_;
  EventLists lists_;
  std::vector<Extra> extra_;
};

}  // namespace hindsight::storage
