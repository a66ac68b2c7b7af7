#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "services/cluster/nats_options.hpp"

// Each partition is a stream of its own. Its messages are then numbered with no hole but for those that were
// erased, so that a worker can tell exactly whether any is gone, and the streams' leaders spread over the
// servers.
namespace hindsight::cluster {

class Nats;

inline constexpr const char* kSenderHeader = "Hindsight-Sender";
inline constexpr const char* kReceivedHeader = "Hindsight-Received-Us";
// A message with this header is stored packed, and any other as sent. The gateway decides, so that every
// build makes the same tree of a stream.
inline constexpr const char* kPackedHeader = "Hindsight-Packed";
inline constexpr const char* kConsumerName = "worker";
// In a worker's log: how far it has read the stream, and how many findings it has relayed.
inline constexpr const char* kStreamFile = "STREAM";
inline constexpr const char* kRelayedFile = "RELAYED";

// The first 8 bytes of the name's SHA-256, big-endian, modulo `partitions`.
std::uint64_t partition_of(std::string_view match, std::uint64_t partitions);

std::string stream_name(const NatsOptions& options, std::uint64_t partition);
std::string batch_subject(const NatsOptions& options, std::uint64_t partition);
std::string findings_subject(const NatsOptions& options, std::uint64_t partition);

struct StreamSettings {
  std::uint64_t partitions = 1;
  std::uint64_t replicas = 3;
  std::optional<std::chrono::seconds> max_age{};
};

struct StreamState {
  StreamSettings settings;
  std::string id;  // Chosen at random when the stream was made.
  std::string leader;
  std::uint64_t first_seq = 0;
  std::uint64_t last_seq = 0;
  // False for a stream that the first release made, whose workers may know nothing of kPackedHeader.
  bool takes_packed = false;
  bool denies_erasure = false;  // As the first release's streams do, for good.
};

// Empty if there is no such stream. Throws if JetStream does not answer, or the stream is not one of ours.
std::optional<StreamState> read_stream(const Nats& nats, const NatsOptions& options, std::uint64_t partition);

// One stream has the ledgers of all partitions.
std::string ledger_stream_name(const NatsOptions& options);
// Makes that stream if it is missing. Throws if JetStream does not answer.
void ensure_ledger_stream(const Nats& nats, const NatsOptions& options, std::uint64_t replicas);

// Makes the streams that are missing, waiting a while for JetStream to elect its leaders. Throws if one has
// other settings.
std::vector<StreamState> ensure_streams(const Nats& nats, const NatsOptions& options,
                                        const StreamSettings& settings);

struct PartitionStatus {
  std::string leader;
  std::uint64_t batches = 0;
  // Batches that its worker has not yet made durable. Empty if it never had a worker.
  std::optional<std::uint64_t> lag;
};

// One for each partition, in order. Throws if NATS does not answer, or a stream is missing.
std::vector<PartitionStatus> read_status(const NatsOptions& options);

}  // namespace hindsight::cluster
