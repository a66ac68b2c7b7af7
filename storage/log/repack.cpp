#include "storage/log/repack.hpp"

#include <rocksdb/write_batch.h>

#include <bit>

#include "storage/log/database.hpp"
#include "storage/log/journal.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/run.hpp"

namespace hindsight::storage {
namespace {

// The tree's peaks that are too low to be stored otherwise, lowest last. With them a log can be appended to,
// and checkpointed, without reading a batch.
std::vector<TreeNode> low_peaks(const merkle::Frontier& tree) {
  std::vector<TreeNode> nodes;
  std::uint64_t leaves = 0;
  for (const Hash& peak : tree.peaks()) {
    const auto level = static_cast<unsigned>(std::bit_width(tree.size() - leaves) - 1);
    leaves += std::uint64_t{1} << level;
    if (level < kLowestStoredLevel) nodes.push_back({Position{leaves - 1}, level, peak});
  }
  return nodes;
}

void put_envelopes(const JournalPart& part, const Database& database, rocksdb::WriteBatch& write) {
  constexpr std::size_t kMostRows = 256;
  constexpr std::size_t kMostBytes = std::size_t{16} << 10U;
  const std::vector<TreeNode> peaks = low_peaks(part.tree);
  layout::BlockKey key{part.blocks.front()->first(), database.envelopes_at_rest().entries};
  BlockWriter at_rest(BlockPlace::at_rest);
  for (const SharedBlock& block : part.blocks) {
    for (const EnvelopeRow& row : block->rows()) {
      at_rest.add(row);
      for (const TreeNode& node : block->nodes_ending_at(row.position))
        at_rest.add_node(node.level, node.hash);
      for (const TreeNode& peak : peaks) {
        if (peak.last_leaf == row.position) at_rest.add_node(peak.level, peak.hash);
      }
      const Position end = row.position + 1;
      if (at_rest.rows() < kMostRows && at_rest.size() < kMostBytes && end != part.blocks.back()->end())
        continue;
      database.check(write.Put(database.handle(Table::envelopes), layout::block_key(key), at_rest.finish()),
                     "write");
      key = {end, key.entries_before + 1};
    }
  }
}

void put_batches(const JournalPart& part, const Database& database, rocksdb::WriteBatch& write) {
  Journal by_source;
  by_source.forget_before(part.blocks.front()->first());
  for (const SharedBlock& block : part.blocks) by_source.add(block);
  for (const SourceId source : by_source.source_ids()) {
    for (std::span rows = by_source.rows_of(source); !rows.empty();) {
      const EncodedRun run = encode_run(rows);
      database.check(write.Put(database.handle(Table::batches),
                               layout::batch_key(source, rows.front()->seqs.first), run.value),
                     "write");
      rows = rows.subspan(run.batches);
    }
  }
}

}  // namespace

std::unique_ptr<rocksdb::WriteBatch> repack(const JournalPart& part, const Database& database) {
  auto write = std::make_unique<rocksdb::WriteBatch>();
  put_envelopes(part, database, *write);
  put_batches(part, database, *write);
  database.check(write->DeleteRange(database.handle(Table::journal), layout::position_key({}),
                                    layout::position_key(part.blocks.back()->end())),
                 "write");
  // A compaction of nothing but deleted ranges writes an empty table file, and Debian's RocksDB aborts if the
  // disk is full just then. So each deletion goes with an entry that outlives it.
  database.check(write->Put(database.handle(Table::journal), layout::kJournalAnchor, {}), "write");
  return write;
}

}  // namespace hindsight::storage
