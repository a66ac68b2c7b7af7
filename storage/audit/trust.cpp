#include "storage/audit/trust.hpp"

#include <algorithm>

#include "storage/bytes/damage.hpp"

namespace hindsight::storage {

Trust::Trust(std::string checkpoint_file, std::optional<VerifierKey> key)
    : checkpoint_file_(std::move(checkpoint_file)), key_(std::move(key)) {
  if (!checkpoint_file_.empty()) checkpoints_ = read_checkpoints(checkpoint_file_);
}

void Trust::require_signature(const Checkpoint& checkpoint) const {
  if (key_ && !checkpoint.is_signed_by(*key_))
    throw Damage("the checkpoint of size {} is not signed by that key", checkpoint.size);
}

AuditSummary Trust::audit(const std::filesystem::path& log, const Progress& progress) const {
  for (const Checkpoint& checkpoint : checkpoints_) require_signature(checkpoint);
  return storage::audit(LogReader(log), checkpoints_, progress);
}

Envelope Trust::check(const Proof& proof) const {
  Envelope envelope = proof.check();
  if (key_ && proof.statement && !proof.is_signed_by(*key_))
    throw Damage("the statement is not signed by that key");
  require_signature(proof.checkpoint);
  if (!checkpoints_.empty() &&
      std::ranges::find(checkpoints_, proof.checkpoint.body(), &Checkpoint::body) == checkpoints_.end()) {
    throw Damage("the proof is for a checkpoint that is not in {}", checkpoint_file_);
  }
  return envelope;
}

std::optional<std::uint64_t> Trust::covered_size() const {
  if (checkpoints_.empty()) return std::nullopt;
  return std::ranges::max_element(checkpoints_, {}, &Checkpoint::size)->size;
}

}  // namespace hindsight::storage
