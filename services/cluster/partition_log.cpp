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

std::filesystem::path position_file(const storage::LogWriter& writer, const std::filesystem::path& directory,
                                    const std::string& stream_id) {
  if (writer.id() != stream_id)
    throw Error("the log {} belongs to another stream, or to a recorder", directory.string());
  return directory / kStreamFile;
}

}  // namespace

PartitionLog::PartitionLog(const std::filesystem::path& directory, const storage::WriterOptions& options)
    : writer_(directory, options),
      position_(position_file(writer_, directory, options.id), O_RDWR | O_CREAT) {}

// The file is written after each commit and never synced. If it is stale or lost, batches come again and are
// dropped.
std::uint64_t PartitionLog::stream_seq() const { return storage::read_guarded_number(position_); }

std::uint64_t PartitionLog::store(std::span<StreamMessage> entries) {
  std::uint64_t events = 0;
  for (StreamMessage& entry : entries) events += append(entry);
  writer_.commit();
  if (!entries.empty()) storage::write_guarded_number(position_, entries.back().seq);
  return events;
}

std::uint64_t PartitionLog::append(StreamMessage& entry) {
  std::optional<storage::PreparedBatch> batch;
  try {
    batch = storage::prepare(std::move(entry.batch), checker_);
  } catch (const Error& error) {
    spdlog::error("message {} of the stream is not a batch, and is passed over: {}", entry.seq,
                  printable(error.what()));
    return 0;
  }
  const storage::Appended appended = writer_.append(*batch, entry.receipt);
  if (appended.conflict)
    writer_.append(storage::prepare(record_of_refusal(batch->header.match, entry.seq, *appended.conflict)),
                   entry.receipt);
  return appended.new_events;
}

}  // namespace hindsight::cluster
