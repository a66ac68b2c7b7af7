#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "storage/audit/proof.hpp"

namespace hindsight::storage {

// What a proof's batch shows besides the event that it is for.
struct Disclosure {
  std::uint64_t other_events = 0;
  // How many of those name each client, and each actor.
  std::map<std::string, std::uint64_t> clients{};
  std::map<std::string, std::uint64_t> actors{};
};

// The proof must have its batch, and hold.
Disclosure disclosure_of(const Proof& proof);

}  // namespace hindsight::storage
