#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <hindsight/prediction/rulebook.hpp>

namespace hindsight::prediction::detail {

// A rulebook in under a kilobyte: two words of checksum, and for each kind of definition their count and up
// to 64 hashes, each of a run of them. The checksum decides whether two are equal, and the rest finds the
// place.
using Digest = std::vector<std::uint16_t>;

Digest digest_of(const Rulebook& rules);

// Returns a sentence that says where the other side's rulebook differs from `rules`, whose digest is `own`,
// or nothing if it does not. `other` may be anything but empty.
std::string find_mismatch(const Rulebook& rules, const Digest& own, const Digest& other);

}  // namespace hindsight::prediction::detail
