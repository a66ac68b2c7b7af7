#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "storage/audit/audit.hpp"
#include "storage/audit/proof.hpp"

namespace hindsight::storage {

// What an auditor brings from outside a log, and holds the log or a proof to: checkpoints that were kept
// elsewhere, a key that must have signed, or both. With neither, only self-consistency can be shown.
class Trust {
 public:
  // An empty `checkpoint_file` gives no checkpoints. Throws Error if the file cannot be read.
  Trust(std::string checkpoint_file, std::optional<VerifierKey> key);

  // As storage::audit(), against each checkpoint. Also throws Damage if the key did not sign one of them.
  AuditSummary audit(const std::filesystem::path& log, const Progress& progress = {}) const;
  // Returns the event's envelope. Throws Damage unless the proof holds, the key signed its checkpoint and any
  // statement, and the checkpoint is one of the checkpoints.
  Envelope check(const Proof& proof) const;

  bool has_key() const { return key_.has_value(); }
  // How many of a log's envelopes the checkpoints vouch for. Empty if there are no checkpoints.
  std::optional<std::uint64_t> covered_size() const;

 private:
  void require_signature(const Checkpoint& checkpoint) const;

  std::string checkpoint_file_;
  std::vector<Checkpoint> checkpoints_;
  std::optional<VerifierKey> key_;
};

}  // namespace hindsight::storage
