#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <span>
#include <vector>

#include "storage/log/envelope_block.hpp"

namespace hindsight::storage {

class Database;

// The newest part of a log, in memory. On the disk it lies in order of arrival, which is quick to write,
// until it is repacked by source. Threads may share it while none changes it.
class Journal {
 public:
  // Takes in what the database has gained, and forgets what it has repacked. Throws Damage at a hole.
  void catch_up(const Database& database);
  // The block must start at end().
  void add(SharedBlock block);
  // `end` must be where a block ends, or lie past them all.
  void forget_before(Position end);

  // All before first() is at rest.
  Position first() const { return first_; }
  Position end() const { return blocks_.empty() ? first_ : blocks_.back()->end(); }
  const std::deque<SharedBlock>& blocks() const { return blocks_; }
  std::size_t bytes() const { return bytes_; }
  std::size_t sources() const { return rows_.size(); }
  // In rising order.
  std::vector<SourceId> source_ids() const;
  // A source's batches, in order of seq. They are valid until the journal is changed.
  std::span<const EnvelopeRow* const> rows_of(SourceId source) const;

 private:
  Position first_{};
  std::deque<SharedBlock> blocks_;
  std::size_t bytes_ = 0;
  boost::unordered_flat_map<SourceId, std::vector<const EnvelopeRow*>> rows_;
};

}  // namespace hindsight::storage
