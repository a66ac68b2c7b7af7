#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "storage/audit/audit.hpp"

namespace hindsight::storage {

struct SalvageReport {
  std::uint64_t events = 0;
  std::vector<std::string> damage;  // What was wrong with the files, whether or not it cost anything.
  std::vector<std::string> losses;  // Empty if the copy holds every event that the log is known to have held.
};

// Copies what can be read of a damaged log into a new one, with an identity and a tree of its own. Batches
// keep their order and, where the envelope survived, their sender and time. The original is not touched.
SalvageReport salvage(const std::filesystem::path& from, const std::filesystem::path& to,
                      const Progress& progress = {});

}  // namespace hindsight::storage
