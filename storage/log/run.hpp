#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/log/envelope_block.hpp"
#include "storage/payload/packed_parts.hpp"

namespace hindsight::storage {

// What the log knows of a batch without reading its events.
struct StoredBatch {
  Position position{};
  SeqRange seqs{};
  bool is_pruned = false;
};

// Batches of one source that are stored as one value, since their events follow one another with no gap. They
// share a table of names and are compressed together. A batch that is stored as sent, or is still in the
// journal, is a run alone. It belongs to one thread, and throws Damage.
class Run {
 public:
  Run() = default;
  Run(Run&&) = delete;

  // `value` is from "batches". It, or the row, must stay valid until the next open().
  void open(Seq first_seq, std::string_view value);
  void open(const EnvelopeRow& journaled);

  // In order of seq. The `index` of the calls below counts these.
  std::span<const StoredBatch> batches() const { return batches_; }
  bool is_pruned() const { return batches_.front().is_pruned; }
  Form form() const { return form_; }
  // Whose batches they are, by the run's own word. Only a packed run at rest has one.
  std::string_view match() const { return match_; }
  std::string_view source() const { return source_; }

  // The batch as it was hashed. It must not be pruned. The bytes may lie in `buffer`.
  Payload payload(std::size_t index, std::string& buffer);
  // What is kept of a packed batch that was pruned.
  Hash pruned_hash(std::size_t index) const;
  // When a pruned run was pruned. Empty if a writer of format 1 did that.
  std::optional<WallTime> pruned_at() const;
  // What takes the value's place when it is pruned, but for the pruning_stamp() that ends it.
  std::string pruned_value();
  // By how much that is smaller, before the database's own compression. Tiny batches free nothing.
  std::uint64_t freeable_bytes() const;

  // The quick way to read a packed run at rest, which spares making each batch's payload.
  bool shares_names() const { return shares_names_; }
  std::span<const std::string_view> names();
  PackedParts parts(std::size_t index);

  // How much memory it takes once it has been read, besides its value.
  std::size_t footprint() const;

 private:
  void read_directory(Position first, SeqRange seqs, bool is_pruned);
  void decompress_content();

  std::vector<StoredBatch> batches_;
  Form form_ = Form::as_sent;
  bool shares_names_ = false;
  bool is_filtered_ = false;
  std::string_view match_;
  std::string_view source_;
  std::string_view directory_;
  std::string_view content_;

  // Empty until a run that shares its names is first read.
  std::vector<PackedParts> parts_;
  std::vector<std::string_view> names_;
  std::string events_buffer_;
  std::string clocks_buffer_;
};

// The last bytes of a pruned run, which say when it was pruned.
std::string pruning_stamp(WallTime time);

// The value for a run that starts with the first of these batches, and how many of them it took. They are a
// source's rows from the journal, in order of seq.
struct EncodedRun {
  std::string value;
  std::size_t batches = 0;
};
EncodedRun encode_run(std::span<const EnvelopeRow* const> rows);

}  // namespace hindsight::storage
