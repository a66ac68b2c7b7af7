#include "services/cluster/partition_log.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "base/terminal/printable.hpp"
#include "schemas/batch_tools/batching_sink.hpp"

namespace hindsight::cluster {
namespace {

// A small source of its own, named for the batch, so that storing it again changes nothing.
SealedBatch record_of_refusal(const std::string& match, std::uint64_t stream_seq, const std::string& reason) {
  SealedBatch record;
  BatchingSink sink(match, fmt::format("worker~{}", stream_seq),
                    [&record](SealedBatch batch) { record = std::move(batch); });
  sink.write(event::SourceStarted{.role = Role::client});
  sink.write(event::BatchRefused{reason});
  sink.write(event::SourceStopped{});
  sink.seal();
  return record;
}

std::filesystem::path place_path(const std::filesystem::path& directory, const std::string& log_id,
                                 const std::string& stream_id) {
  if (log_id != stream_id)
    throw Error("the log {} belongs to another stream, or to a recorder", directory.string());
  return directory / kStreamFile;
}

}  // namespace

PartitionLog::PartitionLog(const std::filesystem::path& directory, const std::string& log_id,
                           const std::string& stream_id)
    : place_file_(place_path(directory, log_id, stream_id), O_RDWR | O_CREAT) {}

std::uint64_t PartitionLog::append(storage::LogWriter& log, StreamMessage& message) {
  std::optional<storage::PreparedBatch> batch;
  try {
    batch = preparer_.prepare(std::move(message.batch), message.form);
  } catch (const Error& error) {
    spdlog::error("message {} of the stream is not a batch, and is passed over: {}", message.seq,
                  printable(error.what()));
    return 0;
  }
  if (batch->form() != message.form) {
    throw Error(
        "message {} of the stream has an event type or field that its gateway knows and this build does not: "
        "upgrade this worker",
        message.seq);
  }
  const storage::Appended appended = log.append(*batch, message.receipt);
  if (appended.conflict) {
    const SealedBatch refusal = record_of_refusal(batch->header.match, message.seq, *appended.conflict);
    log.append(preparer_.prepare(refusal.bytes, message.form), message.receipt);
  }
  return appended.new_events;
}

}  // namespace hindsight::cluster
