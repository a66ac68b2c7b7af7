#include "services/cluster/stream_eraser.hpp"

#include "schemas/batch_tools/batch_reader.hpp"
#include "services/cluster/partitions.hpp"
#include "services/cluster/stream_scan.hpp"

namespace hindsight::cluster {
namespace {

bool holds_any_of(std::string_view batch, const storage::GoneEvents& gone) try {
  Names names;
  BatchReader reader(names);
  const BatchHeader& header = reader.open(batch);
  const auto through = gone.through.find({header.match, header.source});
  return through != gone.through.end() && header.first_seq <= through->second;
} catch (const Error&) {
  return false;  // It is no batch, and no worker stores it.
}

void throw_if_stopping(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error("it is stopping");
}

}  // namespace

StreamEraser::StreamEraser(const Nats& nats, NatsOptions options, std::uint64_t partition,
                           const std::string& stream_id)
    : nats_(&nats),
      options_(std::move(options)),
      partition_(partition),
      ledger_(nats, options_, partition, stream_id, "erased") {}

void StreamEraser::erase(const storage::GoneEvents& gone, storage::PruneOutcome& outcome,
                         const std::stop_token& stop) const {
  // A batch's time of arrival is by its gateway's clock, and the stream goes by its own.
  constexpr std::chrono::hours kClockAllowance(1);
  if (gone.through.empty()) return;
  const std::string name = stream_name(options_, partition_);
  const std::optional<StreamState> stream = read_stream(*nats_, options_, partition_);
  if (!stream) return;
  std::vector<LedgerEntry> found;
  scan_stream(*nats_,
              {.stream = name,
               .subject = batch_subject(options_, partition_),
               .since = gone.first_received - kClockAllowance,
               .through = stream->last_seq},
              [&](std::uint64_t seq, std::string_view batch) {
                throw_if_stopping(stop);
                if (holds_any_of(batch, gone)) found.emplace_back(ErasedBatch{seq});
              });
  (stream->denies_erasure ? outcome.unerasable_batches : outcome.erased_batches) = found.size();
  if (stream->denies_erasure || found.empty()) return;
  ledger_.append(found);
  for (const LedgerEntry& entry : found) {
    throw_if_stopping(stop);
    erase_message(name, std::get<ErasedBatch>(entry).seq);
  }
}

void StreamEraser::erase_message(const std::string& stream, std::uint64_t seq) const {
  try {
    check_nats(js_EraseMsg(nats_->jetstream(), stream.c_str(), seq, nullptr, nullptr),
               fmt::format("erase batch {} of the stream {}", seq, stream));
  } catch (const Error&) {
    // It may have aged out meanwhile.
    natsMsg* message = nullptr;
    const natsStatus status = js_GetMsg(&message, nats_->jetstream(), stream.c_str(), seq, nullptr, nullptr);
    natsMsg_Destroy(message);
    if (status != NATS_NOT_FOUND) throw;
  }
}

bool StreamEraser::has_erased(std::uint64_t seq) {
  if (erased_.contains(seq)) return true;
  read_through_ = ledger_.read(read_through_, [this](const LedgerEntry& entry) {
    if (const auto* erased = std::get_if<ErasedBatch>(&entry)) erased_.insert(erased->seq);
  });
  return erased_.contains(seq);
}

}  // namespace hindsight::cluster
