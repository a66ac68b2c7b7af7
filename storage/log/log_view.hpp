#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/log/layout.hpp"
#include "storage/tree/merkle.hpp"

namespace rocksdb {
class Iterator;
}

namespace hindsight::storage {

class Database;

struct StoredSource {
  std::string name;
  SourceId id = 0;
};

// A batch as the log holds it, before it is decompressed.
struct StoredBatch {
  Seq first_seq = 0;
  layout::BatchValue value;

  Seq last_seq() const { return first_seq + value.events - 1; }
  bool is_pruned() const { return value.codec == Codec::pruned; }
};

// One source's batches in seq order, pruned ones included. It must not outlive the log that it reads.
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
  // The stored form of the envelope that next() gave.
  const layout::EnvelopeValue& stored() const { return stored_; }

 private:
  const Database* database_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  Position next_;
  bool started_ = false;
  layout::EnvelopeValue stored_;
  Envelope envelope_;
};

// Look-ups in an open log, for its readers and its writer alike. Any thread may use it. Damage is thrown,
// never served.
class LogView {
 public:
  explicit LogView(const Database& database) : database_(&database) {}

  std::uint64_t size() const;

  // Both are sorted by name.
  std::vector<std::string> matches() const;
  std::vector<StoredSource> sources(std::string_view match) const;
  std::optional<SourceId> find_source(std::string_view match, std::string_view source) const;
  // The highest seq stored, pruned or not.
  Seq last_seq(SourceId source) const;

  BatchScan batches(SourceId source, Seq from = 1) const { return {*database_, source, from}; }
  EnvelopeScan envelopes(Position from = 0) const { return {*database_, from}; }

  // An envelope's bytes, which are its Merkle leaf.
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
