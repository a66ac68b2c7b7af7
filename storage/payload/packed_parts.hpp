#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/bytes/varint.hpp"

// The frame of a packed batch: a table of names, and three parts. Only `uses` depends on the table, so
// batches can be moved to a table that they share, and back, by code that knows nothing of events.
namespace hindsight::storage {

struct PackedParts {
  std::string_view uses;    // A varint for each mention of a name: its number in the table, from 1.
  std::string_view clock;   // The frames and times.
  std::string_view bodies;  // All else.
};

inline void put_names(ByteWriter& out, std::span<const std::string_view> names) {
  out.varint(names.size());
  for (const std::string_view name : names) out.text(name);
}

inline void read_names(ByteReader& in, std::vector<std::string_view>& names) {
  names.clear();
  for (std::uint64_t count = in.varint(); count != 0; --count) names.push_back(in.text());
}

// For the result to be the batch's one packed form, `names` must be in order of first use.
inline void join_packed(ByteWriter& out, std::span<const std::string_view> names, const PackedParts& parts) {
  put_names(out, names);
  out.text(parts.uses);
  out.text(parts.clock);
  out.append(parts.bodies);
}

// The parts and the names point into `packed`. Throws Damage.
inline PackedParts split_packed(std::string_view packed, std::vector<std::string_view>& names) {
  ByteReader in(packed);
  read_names(in, names);
  return {in.text(), in.text(), in.rest()};
}

// Gives each of a table's names a new number, from 1, in the order in which they are asked for.
class NameNumbering {
 public:
  // `old_number` is never 0. The text must stay valid until clear().
  std::uint32_t number_of(std::uint32_t old_number, std::string_view text) {
    if (old_number >= numbers_.size()) numbers_.resize(2 * std::size_t{old_number});
    if (numbers_[old_number] == 0) {
      old_numbers_.push_back(old_number);
      names_.push_back(text);
      numbers_[old_number] = static_cast<std::uint32_t>(names_.size());
    }
    return numbers_[old_number];
  }

  // In their new order.
  std::span<const std::string_view> names() const { return names_; }

  void clear() {
    for (const std::uint32_t old_number : old_numbers_) numbers_[old_number] = 0;
    old_numbers_.clear();
    names_.clear();
  }

 private:
  std::vector<std::uint32_t> numbers_;  // By old number.
  std::vector<std::uint32_t> old_numbers_;
  std::vector<std::string_view> names_;
};

}  // namespace hindsight::storage
