#pragma once

#include <filesystem>
#include <span>

#include "services/cluster/stream_reader.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::cluster {

// A worker's log, and how far into its stream that is. What it stores follows from the stream alone, so one
// that is built again has the same tree.
class PartitionLog {
 public:
  // Throws if the log is there already and is not this stream's. `options.id` must be the stream's id.
  PartitionLog(const std::filesystem::path& directory, const storage::WriterOptions& options);

  // The last batch of the stream that is known to be stored.
  std::uint64_t stream_seq() const;
  // Returns how many events were new, once all are durable.
  std::uint64_t store(std::span<StreamMessage> entries);

  storage::LogWriter& writer() { return writer_; }

 private:
  std::uint64_t append(StreamMessage& entry);

  storage::LogWriter writer_;
  File position_;
  BatchChecker checker_;
};

}  // namespace hindsight::cluster
