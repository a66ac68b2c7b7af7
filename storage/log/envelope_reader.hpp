#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/containers/bounded_cache.hpp"
#include "storage/log/log_view.hpp"

namespace hindsight::storage {

// All that the log has at one position.
struct StoredRecord {
  std::string leaf{};
  Hash leaf_hash{};
  std::optional<Payload> payload{};  // Empty if the batch was pruned, or the record is of a pruning.
};

// Reads a log by position. It keeps what it read last, within a bound, so it is quickest in rising order.
// What it returns is valid until the next call. It belongs to one thread, and throws Damage, also for a
// position that the log lacks.
class EnvelopeReader {
 public:
  explicit EnvelopeReader(const LogView& log) : log_(log) {}

  // Goes on in a later view of the same log, from which nothing has been pruned since.
  void move_to(const LogView& log) { log_ = log; }

  // The block's own rows may lack their names and senders.
  const SharedBlock& block(Position position);
  const EnvelopeRow& row(Position position);
  // Its payload has been checked against its envelope.
  StoredRecord record(Position position);
  // As merkle::NodeLookup.
  Hash node(unsigned level, std::uint64_t index);

 private:
  struct FirstRow {
    std::string match;
    std::string source;
    std::string sender;
  };
  struct LoadedRun {
    SourceId source{};
    std::string value;
    Run run;
  };
  struct FoundBatch {
    std::optional<Payload> payload{};
    std::optional<Hash> hash{};  // Empty only for a batch that was stored as sent, and then pruned.
  };

  const FirstRow& first_row_of(SourceId source, Position asker);
  FoundBatch find_batch(const EnvelopeRow& row);
  Run& run_for(const EnvelopeRow& row);

  static constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

  LogView log_;
  SharedBlock block_;
  EnvelopeRow row_;
  BoundedCache<SourceId, FirstRow> first_rows_{32 * kMebibyte};
  // Reading by position visits every open source in turn, so this must hold a run of each.
  BoundedCache<std::pair<SourceId, Seq>, std::unique_ptr<LoadedRun>> runs_{96 * kMebibyte};
  std::string buffer_;
};

}  // namespace hindsight::storage
