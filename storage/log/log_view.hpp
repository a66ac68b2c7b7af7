#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/log/envelope.hpp"
#include "storage/tree/merkle.hpp"

namespace rocksdb {
class Iterator;
}

namespace hindsight::storage {

class Database;

struct StoredSource {
  std::string name;
  SourceId id{};
};

// What the log knows of a batch without reading its events.
struct StoredBatch {
  Position position{};
  Seq first_seq = 0;
  Seq last_seq = 0;
  std::size_t stored_bytes = 0;  // Before the database's own compression.
  bool is_pruned = false;

  std::uint64_t events() const { return last_seq - first_seq + 1; }
};

struct SeqRange {
  Seq first = 0;
  Seq last = 0;  // Included.
};

// One source's batches in seq order, pruned ones included, for the work of storage itself. To read events,
// use SourceScan. It must not outlive the log that it reads.
class BatchScan {
 public:
  // Starts with the batch that holds `from`, or else the next one.
  BatchScan(const Database& database, SourceId source, Seq from);
  BatchScan(BatchScan&&) noexcept;
  BatchScan& operator=(BatchScan&&) noexcept;
  ~BatchScan();

  // Null at the end. The batch is valid until the next call.
  const StoredBatch* next();
  // The bytes of the batch that next() gave, which must not be pruned.
  std::string_view bytes();

 private:
  const Database* database_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  std::string prefix_;
  Seq from_;
  bool started_ = false;
  StoredBatch batch_;
  std::string buffer_;
};

// The envelopes from a position on. It must not outlive the log that it reads.
class EnvelopeScan {
 public:
  EnvelopeScan(const Database& database, Position from);
  EnvelopeScan(EnvelopeScan&&) noexcept;
  EnvelopeScan& operator=(EnvelopeScan&&) noexcept;
  ~EnvelopeScan();

  // Null at the end. Throws Damage at a hole. The envelope is valid until the next call.
  const Envelope* next();
  // The Merkle leaf of the envelope that next() gave.
  std::string_view leaf() const { return leaf_; }
  // Whether the log stores these as the hashes of the subtrees which that leaf completed.
  bool stores_nodes(std::span<const Hash> nodes) const;

 private:
  const Database* database_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  Position next_;
  bool started_ = false;
  std::string_view nodes_;
  std::string_view leaf_;
  Envelope envelope_;
};

// Look-ups in an open log, for its readers and its writer alike. Any thread may use it. Damage is thrown,
// never served.
class LogView {
 public:
  explicit LogView(const Database& database) : database_(&database) {}

  // How many envelopes it has, and the position that the next will take.
  std::uint64_t size() const;
  Position end() const { return Position{size()}; }

  // Both are sorted by name.
  std::vector<std::string> matches() const;
  std::vector<StoredSource> sources(std::string_view match) const;
  // Those of which a batch had come by that position.
  std::vector<StoredSource> sources_through(std::string_view match, Position last) const;
  std::optional<SourceId> find_source(std::string_view match, std::string_view source) const;
  // The highest seq stored, pruned or not.
  Seq last_seq(SourceId source) const;
  // False if all its events were pruned.
  bool has_events(SourceId source) const;
  // The unbroken runs of events that can be read, in order. Between them, events are lost, late or pruned.
  std::vector<SeqRange> readable_ranges(SourceId source) const;
  // When its first batch arrived.
  WallTime first_received(SourceId source) const;

  BatchScan batches(SourceId source, Seq from = 1) const { return {*database_, source, from}; }
  EnvelopeScan envelopes(Position from = {}) const { return {*database_, from}; }

  // An envelope's bytes, which are its Merkle leaf. Both throw Damage if the log has no such position.
  std::string leaf(Position position) const;
  Envelope envelope(Position position) const { return decode_envelope(leaf(position)); }
  // The batch that an envelope stands for, checked against its hash. Empty if it was pruned.
  std::optional<std::string> payload(const Envelope& envelope) const;
  merkle::NodeLookup tree() const;

  const Database& database() const { return *database_; }

 private:
  std::string envelope_value(Position position) const;

  const Database* database_;
};

}  // namespace hindsight::storage
