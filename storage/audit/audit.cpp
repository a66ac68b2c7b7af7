#include "storage/audit/audit.hpp"

#include <algorithm>
#include <map>

#include "base/terminal/printable.hpp"
#include "storage/audit/payload_check.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/envelope_reader.hpp"
#include "storage/log/index_check.hpp"

namespace hindsight::storage {
namespace {

// Walks the envelopes in order, so that the first fault it meets is the first in the log.
class Auditor {
 public:
  Auditor(const LogReader& log, std::vector<Checkpoint> checkpoints)
      : log_(log.view()), envelopes_(log_), indexes_(log_), checkpoints_(std::move(checkpoints)) {
    std::ranges::sort(checkpoints_, {}, &Checkpoint::size);
    for (const Checkpoint& checkpoint : checkpoints_) {
      if (checkpoint.origin == origin_of(log.id())) continue;
      throw Damage("the checkpoint is for the log {}, and this is {}", in_quotes(checkpoint.origin),
                   in_quotes(origin_of(log.id())));
    }
  }

  AuditSummary run(const Progress& progress) {
    const std::uint64_t size = log_.size();
    check_checkpoints();
    for (Position position{}; position < log_.end(); ++position) {
      const StoredRecord record = envelopes_.record(position);
      check_tree(position, record.leaf_hash);
      const Envelope envelope = decode_envelope(record.leaf);
      envelope.is_batch() ? check_batch(envelope, record.payload) : check_pruning(envelope);
      check_checkpoints();
      if (progress) progress(tree_.size(), size);
    }
    if (!unexplained_.empty()) {
      throw Damage("the batch at position {} was removed, and no pruning is recorded for it",
                   unexplained_.begin()->first);
    }
    if (next_checkpoint_ < checkpoints_.size()) {
      throw Damage("position {} and all after it were removed: a checkpoint has {} entries", tree_.size(),
                   checkpoints_.back().size);
    }
    indexes_.finish();
    summary_.size = tree_.size();
    summary_.root = tree_.root();
    return summary_;
  }

 private:
  void check_tree(Position position, const Hash& leaf_hash) {
    const std::span<const Hash> nodes = tree_.append(leaf_hash);
    for (const TreeNode& stored : envelopes_.block(position)->nodes_ending_at(position)) {
      if (stored.hash == nodes[stored.level]) continue;
      const Position first = position + 1 - (std::uint64_t{1} << stored.level);
      throw Damage("{} was edited: the tree's hashes there do not follow from the envelopes",
                   first == position ? fmt::format("position {}", position)
                                     : fmt::format("a position from {} to {}", first, position));
    }
  }

  void check_batch(const Envelope& envelope, const std::optional<Payload>& payload) {
    (payload ? summary_.events : summary_.pruned_events) += envelope.events();
    payload ? payloads_.check(envelope, *payload) : note_absent(envelope.position);
    indexes_.account_for(envelopes_.row(envelope.position));
  }

  void note_absent(Position position) {
    if (!unexplained_.empty() && unexplained_.rbegin()->second + 1 == position) {
      unexplained_.rbegin()->second = position;
    } else {
      unexplained_.emplace(position, position);
    }
  }

  void check_pruning(const Envelope& record) {
    for (const PositionRange& range : record.pruned) {
      const auto after = unexplained_.upper_bound(range.first);
      const auto absent = after == unexplained_.begin() ? unexplained_.end() : std::prev(after);
      if (absent == unexplained_.end() || absent->second < range.last || range.last < range.first) {
        throw Damage("position {} records the pruning of batches that are not gone", record.position);
      }
      const auto [first, last] = *absent;
      unexplained_.erase(absent);
      if (first < range.first) unexplained_.emplace(first, range.first - 1);
      if (range.last < last) unexplained_.emplace(range.last + 1, last);
    }
  }

  void check_checkpoints() {
    for (; next_checkpoint_ < checkpoints_.size() && checkpoints_[next_checkpoint_].size == tree_.size();
         ++next_checkpoint_) {
      if (checkpoints_[next_checkpoint_].root == tree_.root()) continue;
      const std::uint64_t last_good = next_checkpoint_ == 0 ? 0 : checkpoints_[next_checkpoint_ - 1].size;
      throw Damage(
          "the log does not have the root of the checkpoint of size {}: it was rewritten, tree and all, at "
          "or after position {}",
          tree_.size(), last_good);
    }
  }

  LogView log_;
  EnvelopeReader envelopes_;
  IndexCheck indexes_;
  std::vector<Checkpoint> checkpoints_;
  std::size_t next_checkpoint_ = 0;
  merkle::Frontier tree_;
  PayloadCheck payloads_;
  std::map<Position, Position> unexplained_;  // Runs of absent batches that no pruning has yet accounted for.
  AuditSummary summary_;
};

}  // namespace

Checkpoint make_checkpoint(const LogReader& log, const std::optional<SigningKey>& key) {
  log.sync();
  const merkle::Frontier tree(log.view().size(), log.view().tree());
  return Checkpoint::of(log.id(), tree.size(), tree.root(), key);
}

AuditSummary audit(const LogReader& log, std::vector<Checkpoint> checkpoints, const Progress& progress) {
  return Auditor(log, std::move(checkpoints)).run(progress);
}

}  // namespace hindsight::storage
