#include "storage/tree/merkle.hpp"

#include <algorithm>
#include <bit>

namespace hindsight::storage::merkle {
namespace {

// The leaves from `begin` up to `end`, which are a subtree of some tree.
struct Subtree {
  std::uint64_t begin;
  std::uint64_t end;

  std::uint64_t size() const { return end - begin; }
  std::uint64_t middle() const { return begin + std::bit_floor(size() - 1); }
  Subtree left() const { return {begin, middle()}; }
  Subtree right() const { return {middle(), end}; }
};

Hash hash_of(Subtree tree, const NodeLookup& node) {
  if (std::has_single_bit(tree.size())) return node(std::countr_zero(tree.size()), tree.begin / tree.size());
  return parent_hash(hash_of(tree.left(), node), hash_of(tree.right(), node));
}

// The way from the root down to a subtree: the sibling passed at each step, lowest first.
struct Path {
  Subtree target;
  std::vector<Subtree> siblings;
};

// Descends towards the leaf at `index`. With `to_edge`, it stops at the largest subtree that ends with that
// leaf.
Path path_to(std::uint64_t index, std::uint64_t size, bool to_edge) {
  Path path{{0, size}, {}};
  while (to_edge ? path.target.end != index + 1 : path.target.size() > 1) {
    const bool go_left = index < path.target.middle();
    path.siblings.push_back(go_left ? path.target.right() : path.target.left());
    path.target = go_left ? path.target.left() : path.target.right();
  }
  std::ranges::reverse(path.siblings);
  return path;
}

// The root, given the hashes of the target and its siblings. With `left_only`, that of the tree that ends
// there.
Hash climb(const Path& path, Hash hash, std::span<const Hash> siblings, bool left_only) {
  for (std::size_t step = 0; step < siblings.size(); ++step) {
    if (path.siblings[step].begin < path.target.begin) {
      hash = parent_hash(siblings[step], hash);
    } else if (!left_only) {
      hash = parent_hash(hash, siblings[step]);
    }
  }
  return hash;
}

}  // namespace

Hash leaf_hash(std::string_view leaf) { return sha256({std::string_view("\0", 1), leaf}); }

Hash parent_hash(const Hash& left, const Hash& right) {
  return sha256({"\x01", bytes_of(left), bytes_of(right)});
}

std::size_t nodes_completed_by(std::uint64_t index) { return 1 + std::countr_one(index); }

Frontier::Frontier(std::uint64_t size, const NodeLookup& node) {
  while (size_ < size) {
    const std::uint64_t leaves = std::bit_floor(size - size_);
    peaks_.push_back(hash_of({size_, size_ + leaves}, node));
    size_ += leaves;
  }
}

std::span<const Hash> Frontier::append(const Hash& leaf) {
  completed_.assign(1, leaf);
  while (completed_.size() < nodes_completed_by(size_)) {
    completed_.push_back(parent_hash(peaks_.back(), completed_.back()));
    peaks_.pop_back();
  }
  peaks_.push_back(completed_.back());
  ++size_;
  return completed_;
}

Hash Frontier::root() const {
  if (peaks_.empty()) return sha256({});
  Hash root = peaks_.back();
  for (auto peak = peaks_.rbegin() + 1; peak != peaks_.rend(); ++peak) root = parent_hash(*peak, root);
  return root;
}

std::vector<Hash> inclusion_proof(std::uint64_t index, std::uint64_t size, const NodeLookup& node) {
  std::vector<Hash> proof;
  for (const Subtree sibling : path_to(index, size, false).siblings) proof.push_back(hash_of(sibling, node));
  return proof;
}

std::vector<Hash> consistency_proof(std::uint64_t old_size, std::uint64_t size, const NodeLookup& node) {
  std::vector<Hash> proof;
  const Path path = path_to(old_size - 1, size, true);
  // A target at the left edge is the old tree itself, whose root the checker has.
  if (path.target.begin != 0) proof.push_back(hash_of(path.target, node));
  for (const Subtree sibling : path.siblings) proof.push_back(hash_of(sibling, node));
  return proof;
}

bool verify_inclusion(std::uint64_t index, std::uint64_t size, const Hash& leaf, std::span<const Hash> proof,
                      const Hash& root) {
  if (index >= size) return false;
  const Path path = path_to(index, size, false);
  return proof.size() == path.siblings.size() && climb(path, leaf, proof, false) == root;
}

bool verify_consistency(std::uint64_t old_size, std::uint64_t size, const Hash& old_root, const Hash& root,
                        std::span<const Hash> proof) {
  if (old_size == 0 || old_size > size) return false;
  const Path path = path_to(old_size - 1, size, true);
  const std::size_t lead = path.target.begin != 0 ? 1 : 0;
  if (proof.size() != lead + path.siblings.size()) return false;
  const Hash& start = lead == 1 ? proof[0] : old_root;
  return climb(path, start, proof.subspan(lead), true) == old_root &&
         climb(path, start, proof.subspan(lead), false) == root;
}

}  // namespace hindsight::storage::merkle
