#pragma once

#include <memory>
#include <vector>

#include "storage/log/envelope_block.hpp"
#include "storage/tree/merkle.hpp"

namespace rocksdb {
class WriteBatch;
}

namespace hindsight::storage {

class Database;

// The start of a journal, up to some moment.
struct JournalPart {
  std::vector<SharedBlock> blocks;
  merkle::Frontier tree;  // As it stood after the last of them.
};

// The one write that moves those blocks' envelopes and batches to their places at rest, and takes them out of
// the journal. It follows on what the database has at rest, which must not change meanwhile. Any thread may
// call it.
std::unique_ptr<rocksdb::WriteBatch> repack(const JournalPart& part, const Database& database);

}  // namespace hindsight::storage
