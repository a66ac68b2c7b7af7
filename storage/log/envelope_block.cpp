#include "storage/log/envelope_block.hpp"

#include "schemas/events/limits.hpp"
#include "storage/bytes/varint.hpp"
#include "storage/log/layout.hpp"
#include "storage/tree/merkle.hpp"

namespace hindsight::storage {
namespace {

// The bits of the byte with which each item of a block starts.
constexpr unsigned kIsNode = 1;
constexpr unsigned kHasLeaf = 2;
constexpr unsigned kHasNames = 4;
constexpr unsigned kHasSender = 8;
constexpr unsigned kHasFirstSender = 16;
constexpr unsigned kOpensMatch = 32;

constexpr std::size_t kLeafCheckBytes = sizeof(EnvelopeRow::leaf_check);

void read_packed_envelope(ByteReader& in, std::uint64_t flags, std::uint64_t& last_received,
                          EnvelopeRow& row) {
  row.received = wall_time_from(in.change(last_received));
  const Seq first_seq = in.varint();
  const std::uint64_t events = in.varint();
  if (first_seq == 0 || first_seq > limits::kMaxSeq || events == 0 || events > limits::kMaxBatchEvents)
    throw Damage("its events' numbers are out of range");
  row.seqs = {first_seq, first_seq + events - 1};
  row.leaf_check = static_cast<std::uint32_t>(in.fixed(kLeafCheckBytes));
  if ((flags & kHasNames) != 0) {
    row.match = in.text();
    row.source = in.text();
  }
  if ((flags & kHasSender) != 0) row.sender = in.text();
}

}  // namespace

Envelope EnvelopeRow::envelope(const Hash& payload_hash) const {
  if (form() != Form::packed) return decode_envelope(leaf);
  return {position,           {std::string(sender), received},
          std::string(match), std::string(source),
          seqs.first,         seqs.last,
          payload_hash,       Form::packed};
}

// A row keeps only 32 bits of its leaf's hash, so the microsecond of its arrival makes up the rest.
Mark EnvelopeRow::mark() const {
  const std::uint32_t check = form() == Form::packed ? leaf_check : leaf_check_of(merkle::leaf_hash(leaf));
  return {position + 1, microseconds_of(received) << 32U | check};
}

std::uint32_t leaf_check_of(const Hash& leaf_hash) {
  return static_cast<std::uint32_t>(ByteReader(bytes_of(leaf_hash)).fixed(kLeafCheckBytes));
}

EnvelopeBlock::EnvelopeBlock(BlockPlace place, Position first, std::string bytes) : bytes_(std::move(bytes)) {
  ByteReader in(bytes_);
  std::uint64_t last_received = 0;
  std::uint64_t last_source = 0;
  rows_.reserve(std::min<std::uint64_t>(in.varint(), bytes_.size()));
  while (!in.is_done()) {
    const std::uint64_t flags = in.varint();
    if ((flags & kIsNode) != 0) {
      const std::uint64_t level = in.varint();
      if (rows_.empty() || level >= merkle::nodes_completed_by(to_number(rows_.back().position)))
        throw Damage("it has a node that the tree does not");
      nodes_.push_back(
          {rows_.back().position, static_cast<unsigned>(level), hash_from(in.take(sizeof(Hash)))});
      continue;
    }
    const Position position = first + rows_.size();
    EnvelopeRow& row = rows_.emplace_back();
    row.position = position;
    row.has_first_sender = (flags & kHasFirstSender) != 0;
    row.opens_match = (flags & kOpensMatch) != 0;
    if ((flags & kHasLeaf) != 0) {
      row.leaf = in.text();
      fill_from_leaf(row);
    } else {
      read_packed_envelope(in, flags, last_received, row);
    }
    if (!row.is_batch()) continue;
    row.source_id = SourceId{in.change(last_source)};
    if (place != BlockPlace::journal) continue;
    row.previous_seq = row.seqs.first - in.varint();
    row.journaled = in.text();
  }
  if (rows_.empty()) throw Damage("it is empty");
}

EnvelopeBlock::EnvelopeBlock(Position position, std::string_view nodes, std::string_view leaf)
    : bytes_(leaf), rows_{{.position = position, .leaf = bytes_}} {
  fill_from_leaf(rows_.front());
  for (ByteReader in(nodes); !in.is_done();)
    nodes_.push_back({position, static_cast<unsigned>(nodes_.size()), hash_from(in.take(sizeof(Hash)))});
}

void EnvelopeBlock::fill_from_leaf(EnvelopeRow& row) {
  const Envelope& envelope = decoded_.emplace_front(decode_envelope(row.leaf));
  if (envelope.position != row.position)
    throw Damage("position {} holds the envelope of position {}", row.position, envelope.position);
  if (envelope.form != Form::as_sent || envelope.is_batch() != (envelope.first_seq != 0))
    throw Damage("position {} holds an envelope of no known kind", row.position);
  row.received = envelope.receipt.time;
  row.sender = envelope.receipt.sender;
  row.match = envelope.match;
  row.source = envelope.source;
  row.seqs = {envelope.first_seq, envelope.last_seq};
  row.is_placeholder = envelope.is_batch() && envelope.payload_hash == Hash{};
}

std::span<const TreeNode> EnvelopeBlock::nodes_ending_at(Position position) const {
  return std::ranges::equal_range(nodes_, position, {}, &TreeNode::last_leaf);
}

void BlockWriter::add(const EnvelopeRow& row) {
  const bool stands_alone =
      place_ == BlockPlace::journal || row.source_id == layout::source_starting_at(row.position);
  unsigned flags = place_ == BlockPlace::journal && row.opens_match ? kOpensMatch : 0;
  if (row.form() == Form::as_sent) {
    bytes_.varint(flags | kHasLeaf);
    bytes_.text(row.leaf);
  } else {
    flags |= stands_alone ? kHasNames : 0;
    flags |= stands_alone || !row.has_first_sender ? kHasSender : 0;
    flags |= row.has_first_sender ? kHasFirstSender : 0;
    bytes_.varint(flags);
    bytes_.change(last_received_, microseconds_of(row.received));
    bytes_.varint(row.seqs.first);
    bytes_.varint(row.seqs.events());
    bytes_.fixed(row.leaf_check, kLeafCheckBytes);
    if ((flags & kHasNames) != 0) {
      bytes_.text(row.match);
      bytes_.text(row.source);
    }
    if ((flags & kHasSender) != 0) bytes_.text(row.sender);
  }
  ++rows_;
  if (!row.is_batch()) return;
  bytes_.change(last_source_, to_number(row.source_id.value_or(SourceId{})));
  if (place_ != BlockPlace::journal) return;
  bytes_.varint(row.seqs.first - row.previous_seq);
  bytes_.text(row.journaled);
}

void BlockWriter::add_node(unsigned level, const Hash& hash) {
  bytes_.varint(kIsNode);
  bytes_.varint(level);
  bytes_.append(bytes_of(hash));
}

std::string BlockWriter::finish() {
  ByteWriter count;
  count.varint(rows_);
  std::string block;
  block.reserve(count.size() + bytes_.size());
  block.append(count.view()).append(bytes_.view());
  bytes_.clear();
  rows_ = last_received_ = last_source_ = 0;
  return block;
}

}  // namespace hindsight::storage
