#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "storage/tree/sha256.hpp"

// The Merkle tree of RFC 6962.
namespace hindsight::storage::merkle {

// The hash of the complete subtree of 2^level leaves that is the index-th of its level.
using NodeLookup = std::function<Hash(unsigned level, std::uint64_t index)>;

Hash leaf_hash(std::string_view leaf);
Hash parent_hash(const Hash& left, const Hash& right);

// The right edge of a tree, which is all that appending needs.
class Frontier {
 public:
  Frontier() = default;
  Frontier(std::uint64_t size, const NodeLookup& node);

  // Returns the hashes of the subtrees that this leaf completes, from the leaf's own upwards. They are
  // valid until the next call.
  std::span<const Hash> append(const Hash& leaf);
  std::uint64_t size() const { return size_; }
  Hash root() const;
  // The largest complete subtrees that the tree falls into, one for each bit of its size, largest first.
  std::span<const Hash> peaks() const { return peaks_; }

 private:
  std::uint64_t size_ = 0;
  std::vector<Hash> peaks_;
  std::vector<Hash> completed_;
};

// How many hashes append() returns for the leaf at `index`.
std::size_t nodes_completed_by(std::uint64_t index);

// Shows that the leaf at `index` is among the first `size`. The index must be below the size.
std::vector<Hash> inclusion_proof(std::uint64_t index, std::uint64_t size, const NodeLookup& node);
// Shows that the tree of `size` leaves extends that of `old_size`, which must be from 1 to `size`.
std::vector<Hash> consistency_proof(std::uint64_t old_size, std::uint64_t size, const NodeLookup& node);

// These two take any numbers and any proof, and return false unless it holds.
bool verify_inclusion(std::uint64_t index, std::uint64_t size, const Hash& leaf, std::span<const Hash> proof,
                      const Hash& root);
bool verify_consistency(std::uint64_t old_size, std::uint64_t size, const Hash& old_root, const Hash& root,
                        std::span<const Hash> proof);

}  // namespace hindsight::storage::merkle
