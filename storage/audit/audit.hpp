#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "storage/audit/checkpoint.hpp"
#include "storage/log/log_reader.hpp"

namespace hindsight::storage {

using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

// A checkpoint of all that the reader sees, signed if there is a key. It first makes all of that durable.
Checkpoint make_checkpoint(const LogReader& log, const std::optional<SigningKey>& key);

struct AuditSummary {
  std::uint64_t size = 0;
  Hash root{};
  std::uint64_t events = 0;
  std::uint64_t pruned_events = 0;
};

// Recomputes every hash and index, and shows that the log has only grown since each checkpoint. Throws
// Damage, which names the first position at fault wherever that can be known.
AuditSummary audit(const LogReader& log, std::vector<Checkpoint> checkpoints, const Progress& progress = {});

}  // namespace hindsight::storage
