#pragma once

#include <optional>
#include <string>
#include <vector>

#include "storage/log/log_view.hpp"
#include "storage/payload/prepared_batch.hpp"

namespace hindsight::storage {

// How a batch stands to what is already stored for its source.
struct Overlap {
  bool is_disjoint = false;              // All of it is new.
  std::vector<std::string> remainder{};  // Otherwise its new events, if any, as batches of their own.
  std::optional<std::string> conflict{};
  bool is_unproven = false;  // Some of it counts as a repeat only because of its seqs.
};

// Events that were pruned count as repeats, though only the very batch that was stored is proven to be one.
Overlap find_overlap(const LogView& log, SourceId source, const PreparedBatch& batch);

}  // namespace hindsight::storage
