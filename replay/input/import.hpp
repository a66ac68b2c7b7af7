#pragma once

#include <cstdint>

#include "replay/match/match.hpp"
#include "schemas/batch/batch_encoder.hpp"

namespace hindsight::storage {
class LogWriter;
}

namespace hindsight::replay {

// Hands out a source's events as batches.
void encode_source(const Match& match, std::size_t source, const BatchEncoder::Output& output);

struct ImportCounts {
  std::uint64_t stored = 0;
  std::uint64_t repeats = 0;
};

// Stores every event that the log lacks, durably. If any conflicts with the log, it throws and stores none.
ImportCounts import_matches(const MatchSet& matches, storage::LogWriter& log);

}  // namespace hindsight::replay
