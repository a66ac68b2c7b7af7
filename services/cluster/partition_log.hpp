#pragma once

#include <filesystem>
#include <string>

#include "services/cluster/stream_reader.hpp"
#include "storage/log/log_writer.hpp"

namespace hindsight::cluster {

// How a stream's messages go into a worker's log, and how far into the stream that log is. What is stored
// follows from the stream alone, so a log that is built again has the same tree unless something was pruned.
class PartitionLog {
 public:
  // The log must be open for writing. Throws if it is not this stream's.
  PartitionLog(const std::filesystem::path& directory, const std::string& log_id,
               const std::string& stream_id);

  // How much of the stream is known to be stored.
  StreamPlace place() const { return read_place(place_file_); }
  // Call it once every message up to there is committed.
  void set_place(const StreamPlace& place) { write_place(place_file_, place); }
  // Appends the message's batch or, on a conflict, a record that it was refused. Returns how many of its
  // events were new.
  std::uint64_t append(storage::LogWriter& log, StreamMessage& message);

 private:
  File place_file_;
  storage::BatchPreparer preparer_;
};

}  // namespace hindsight::cluster
