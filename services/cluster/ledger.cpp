#include "services/cluster/ledger.hpp"

#include "services/cluster/partitions.hpp"
#include "services/cluster/stream_scan.hpp"

namespace hindsight::cluster {

Ledger::Ledger(const Nats& nats, const NatsOptions& options, std::uint64_t partition,
               const std::string& stream_id, std::string_view topic)
    : nats_(&nats),
      stream_(ledger_stream_name(options)),
      subject_(fmt::format("{}.ledger.{}.{}.{}", options.name, partition, stream_id, topic)) {}

std::uint64_t Ledger::append(std::span<const LedgerEntry> entries) const {
  std::uint64_t seq = 0;
  for (const std::string& message : encode_entries(entries)) {
    jsPubAck* answer = nullptr;
    check_nats(js_Publish(&answer, nats_->jetstream(), subject_.c_str(), message.data(),
                          static_cast<int>(message.size()), nullptr, nullptr),
               "write to the stream " + stream_);
    seq = NatsHandle<jsPubAck, jsPubAck_Destroy>(answer)->Sequence;
  }
  return seq;
}

std::uint64_t Ledger::last() const {
  natsMsg* message = nullptr;
  const natsStatus status =
      js_GetLastMsg(&message, nats_->jetstream(), stream_.c_str(), subject_.c_str(), nullptr, nullptr);
  if (status == NATS_NOT_FOUND) return 0;
  check_nats(status, "read the stream " + stream_);
  return natsMsg_GetSequence(NatsMessage(message).get());
}

std::uint64_t Ledger::read(std::uint64_t after, const std::function<void(LedgerEntry)>& take) const {
  const std::uint64_t through = last();
  const auto decoded = [this](std::uint64_t seq, std::string_view message) {
    try {
      return decode_entries(message);
    } catch (const Error& error) {
      throw UnreadableLedger("message {} of the stream {} cannot be read: {}", seq, stream_, error.what());
    }
  };
  scan_stream(*nats_, {.stream = stream_, .subject = subject_, .after = after, .through = through},
              [&](std::uint64_t seq, std::string_view message) {
                for (LedgerEntry& entry : decoded(seq, message)) take(std::move(entry));
                after = seq;
              });
  // The server that sent them may be behind the one that leads the stream.
  if (after < through)
    throw Error("the stream {} was read only up to message {} of {}", stream_, after, through);
  return after;
}

}  // namespace hindsight::cluster
