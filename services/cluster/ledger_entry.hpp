#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "storage/log/pruned_events.hpp"
#include "storage/upkeep/holds.hpp"

namespace hindsight::cluster {

struct HoldChange {
  std::string match{};
  std::optional<storage::Hold> hold{};  // Empty if it was released.
};

// The message of that number was erased from the partition's stream.
struct ErasedBatch {
  std::uint64_t seq = 0;
};

using LedgerEntry = std::variant<storage::PrunedEvents, HoldChange, ErasedBatch>;

// As few messages as NATS takes, in order.
std::vector<std::string> encode_entries(std::span<const LedgerEntry> entries);
// Throws Error if the message is malformed, or a later build wrote it.
std::vector<LedgerEntry> decode_entries(std::string_view message);

}  // namespace hindsight::cluster
