#pragma once

#include <algorithm>
#include <forward_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/bytes/varint.hpp"
#include "storage/log/envelope.hpp"

namespace hindsight::storage {

// What the log knows of a position without reading its events. It is a view of whatever handed it out.
struct EnvelopeRow {
  Position position{};
  WallTime received{};
  std::string_view sender{};
  std::string_view match{};  // Both are empty in the record of a pruning.
  std::string_view source{};
  std::optional<SourceId> source_id{};  // Format 1 did not store it here.
  SeqRange seqs{};

  // The whole leaf. That of a packed batch is made again from the row and its payload, and only its first
  // four bytes of hash are kept, to show which position is at fault if the tree does not add up.
  std::string_view leaf{};
  std::uint32_t leaf_check = 0;
  bool has_first_sender = false;  // The sender is that of the source's first batch.
  // It stands for events that were pruned before this log could have them, and so has no batch. In the
  // journal it holds the time of that pruning instead.
  bool is_placeholder = false;

  // Only while the batch is in the journal.
  std::string_view journaled{};
  Seq previous_seq = 0;
  bool opens_match = false;  // The log has nothing earlier of this match.

  bool is_batch() const { return seqs.first != 0; }
  Form form() const { return leaf.empty() ? Form::packed : Form::as_sent; }
  Payload journaled_payload() const { return {form(), seqs, journaled}; }
  // The row of a packed batch must have its names, and lacks its payload's hash unless that is given.
  Envelope envelope(const Hash& payload_hash = {}) const;
  // The mark of the position after this row. It stays the same when the batch is repacked or pruned.
  Mark mark() const;
};

std::uint32_t leaf_check_of(const Hash& leaf_hash);

// The hash of the subtree of 2^level leaves that ends with the one at `last_leaf`.
struct TreeNode {
  Position last_leaf{};
  unsigned level = 0;
  Hash hash{};
};

// The log stores every node from this level up. A lower one is worked out from its leaves.
inline constexpr unsigned kLowestStoredLevel = 8;

// Where a block is kept. In the journal a row stands alone, and holds its batch. At rest it leaves out the
// names, and mostly the sender, which the source's first row has.
enum class BlockPlace : std::uint8_t { journal, at_rest };

// The rows of consecutive positions, and the stored nodes of the tree that end among them. It never changes,
// so threads may share it.
class EnvelopeBlock {
 public:
  // Both throw Damage. The second is for format 1, which stored each leaf alone, with all the nodes it ended.
  EnvelopeBlock(BlockPlace place, Position first, std::string bytes);
  EnvelopeBlock(Position position, std::string_view nodes, std::string_view leaf);
  EnvelopeBlock(EnvelopeBlock&&) = delete;

  // There is at least one.
  std::span<const EnvelopeRow> rows() const { return rows_; }
  Position first() const { return rows_.front().position; }
  Position end() const { return rows_.back().position + 1; }
  bool holds(Position position) const { return position >= first() && position < end(); }
  const EnvelopeRow& row(Position position) const { return rows_.at(position - first()); }
  std::span<const TreeNode> nodes_ending_at(Position position) const;
  std::string_view bytes() const { return bytes_; }
  // How much memory it takes.
  std::size_t footprint() const {
    return sizeof *this + bytes_.size() + rows_.capacity() * sizeof(EnvelopeRow);
  }

 private:
  void fill_from_leaf(EnvelopeRow& row);

  std::string bytes_;
  std::vector<EnvelopeRow> rows_;
  std::vector<TreeNode> nodes_;
  std::forward_list<Envelope> decoded_;  // What the rows with whole leaves point into.
};

using SharedBlock = std::shared_ptr<const EnvelopeBlock>;

// The block that holds `position`, out of blocks that follow one another. Null if none does.
template <class Blocks>
SharedBlock block_holding(const Blocks& blocks, Position position) {
  const auto found = std::ranges::upper_bound(blocks, position, {}, &EnvelopeBlock::end);
  return found != blocks.end() && (*found)->holds(position) ? *found : nullptr;
}

// Makes the bytes of one block after another.
class BlockWriter {
 public:
  explicit BlockWriter(BlockPlace place) : place_(place) {}

  // Positions must rise by one. The row must have its names, and its source's id if it is a batch's.
  void add(const EnvelopeRow& row);
  // A node that ends with the row last added.
  void add_node(unsigned level, const Hash& hash);

  std::size_t rows() const { return rows_; }
  std::size_t size() const { return bytes_.size(); }
  // Starts the next block.
  std::string finish();

 private:
  BlockPlace place_;
  ByteWriter bytes_;
  std::size_t rows_ = 0;
  std::uint64_t last_received_ = 0;
  std::uint64_t last_source_ = 0;
};

}  // namespace hindsight::storage
