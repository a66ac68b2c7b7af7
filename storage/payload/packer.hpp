#pragma once

#include <string>
#include <vector>

#include "schemas/batch/batch_header.hpp"
#include "schemas/events/field.hpp"
#include "storage/payload/packed_numbers.hpp"
#include "storage/payload/packed_parts.hpp"

namespace hindsight::storage {

// Packs one batch after another. The bytes depend only on the events and on how many were dropped before
// them, and every later build must give the same, since they are what a log hashes.
class Packer {
 public:
  void start(const BatchHeader& header);
  // The event must have passed an EventCheck. A batch's names must be of one table, and live until finish().
  void add(const Event& event);
  std::string finish();
  // How many names the batch has so far.
  std::size_t names() const { return names_.names().size(); }

 private:
  template <class Body>
  void put_body(const Body& body, bool has_extra);
  template <class Member>
  HINDSIGHT_INLINE void put(const Member& member);

  NameNumbering names_;
  std::vector<ClockReading> readings_;
  LastNumbers last_;
  ByteWriter uses_;
  ByteWriter clock_;
  ByteWriter bodies_;
  ByteWriter whole_;
};

}  // namespace hindsight::storage
