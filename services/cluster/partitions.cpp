#include "services/cluster/partitions.hpp"

#include <algorithm>
#include <random>
#include <sstream>
#include <thread>

#include "base/error/error.hpp"
#include "services/cluster/nats.hpp"
#include "storage/bytes/big_endian.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::cluster {
namespace {

constexpr int kStreamFormat = 2;

// A stream exists with other settings than those asked for. Waiting will not mend that.
class StreamMismatch : public Error {
 public:
  using Error::Error;
};

void add_stream(const Nats& nats, const std::string& name, const std::string& description,
                const std::string& subject, const StreamSettings& settings) {
  const char* subjects = subject.c_str();
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name.c_str();
  config.Description = description.c_str();
  config.Subjects = &subjects;
  config.SubjectsLen = 1;
  config.Storage = js_FileStorage;
  config.Retention = js_LimitsPolicy;  // A worker that loses its disk reads it all again.
  config.Replicas = static_cast<std::int64_t>(settings.replicas);
  config.MaxAge = std::chrono::nanoseconds(settings.max_age.value_or(std::chrono::seconds(0))).count();
  check_nats(js_AddStream(nullptr, nats.jetstream(), &config, nullptr, nullptr), "make the stream " + name);
}

void create_stream(const Nats& nats, const NatsOptions& options, const StreamSettings& settings,
                   std::uint64_t partition) {
  std::random_device random;
  const std::string description =
      fmt::format("hindsight {} partitions {} id {:08x}{:08x}{:08x}{:08x}", kStreamFormat,
                  settings.partitions, random(), random(), random(), random());
  add_stream(nats, stream_name(options, partition), description, batch_subject(options, partition), settings);
}

StreamState ensure_stream(const Nats& nats, const NatsOptions& options, const StreamSettings& wanted,
                          std::uint64_t partition) {
  if (!read_stream(nats, options, partition)) {
    ensure_ledger_stream(nats, options, wanted.replicas);
    create_stream(nats, options, wanted, partition);
  }
  const std::optional<StreamState> stream = read_stream(nats, options, partition);
  if (!stream) throw Error("the stream {} was made, and is not there", stream_name(options, partition));
  const StreamSettings& found = stream->settings;
  if (found.partitions != wanted.partitions || found.replicas != wanted.replicas) {
    throw StreamMismatch("the stream {} has {} partitions and {} replicas, not {} and {}",
                         stream_name(options, partition), found.partitions, found.replicas, wanted.partitions,
                         wanted.replicas);
  }
  if (wanted.max_age && found.max_age != wanted.max_age) {
    throw StreamMismatch("the stream {} keeps batches for another length of time",
                         stream_name(options, partition));
  }
  return *stream;
}

}  // namespace

std::uint64_t partition_of(std::string_view match, std::uint64_t partitions) {
  const storage::Hash hash = storage::sha256({match});
  return storage::from_big_endian(storage::bytes_of(hash).substr(0, 8)) % partitions;
}

std::string stream_name(const NatsOptions& options, std::uint64_t partition) {
  return fmt::format("{}-{}", options.name, partition);
}
std::string batch_subject(const NatsOptions& options, std::uint64_t partition) {
  return fmt::format("{}.batches.{}", options.name, partition);
}
std::string findings_subject(const NatsOptions& options, std::uint64_t partition) {
  return fmt::format("{}.findings.{}", options.name, partition);
}

std::optional<StreamState> read_stream(const Nats& nats, const NatsOptions& options,
                                       std::uint64_t partition) {
  const std::string name = stream_name(options, partition);
  jsStreamInfo* info = nullptr;
  const natsStatus status = js_GetStreamInfo(&info, nats.jetstream(), name.c_str(), nullptr, nullptr);
  if (status == NATS_NOT_FOUND) return std::nullopt;
  check_nats(status, "read the stream " + name + " from JetStream");
  const NatsHandle<jsStreamInfo, jsStreamInfo_Destroy> owned(info);
  const jsStreamConfig& config = *info->Config;

  StreamState state{
      .settings = {.replicas = static_cast<std::uint64_t>(config.Replicas)},
      .id = {},
      .leader = info->Cluster != nullptr && info->Cluster->Leader != nullptr ? info->Cluster->Leader : "",
      .first_seq = info->State.FirstSeq,
      .last_seq = info->State.LastSeq};
  if (config.MaxAge != 0)
    state.settings.max_age =
        std::chrono::floor<std::chrono::seconds>(std::chrono::nanoseconds(config.MaxAge));
  std::istringstream description(config.Description != nullptr ? config.Description : "");
  std::string word;
  int format = 0;
  description >> word >> format;
  if (word == "hindsight" && format > kStreamFormat) {
    throw StreamMismatch("the stream {} has format {}, and this build reads up to format {}", name, format,
                         kStreamFormat);
  }
  description >> word >> state.settings.partitions >> word >> state.id;
  const bool ours = format >= 1 && format <= kStreamFormat && !state.id.empty() && config.SubjectsLen == 1 &&
                    config.Subjects[0] == batch_subject(options, partition);
  if (!ours || config.Storage != js_FileStorage || config.Retention != js_LimitsPolicy) {
    throw StreamMismatch(
        "the stream {} was not made by a gateway, or its subject, storage or retention was changed", name);
  }
  state.takes_packed = format >= 2;
  state.denies_erasure = config.DenyDelete;
  return state;
}

std::string ledger_stream_name(const NatsOptions& options) { return options.name + "-ledger"; }

// It keeps everything, since a backup of any age may be restored.
void ensure_ledger_stream(const Nats& nats, const NatsOptions& options, std::uint64_t replicas) {
  const std::string name = ledger_stream_name(options);
  jsStreamInfo* info = nullptr;
  const natsStatus status = js_GetStreamInfo(&info, nats.jetstream(), name.c_str(), nullptr, nullptr);
  jsStreamInfo_Destroy(info);
  if (status != NATS_NOT_FOUND) return check_nats(status, "read the stream " + name + " from JetStream");
  add_stream(nats, name, "hindsight ledger", options.name + ".ledger.>", {.replicas = replicas});
}

std::vector<StreamState> ensure_streams(const Nats& nats, const NatsOptions& options,
                                        const StreamSettings& settings) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  std::vector<StreamState> streams;
  while (streams.size() < settings.partitions) {
    try {
      streams.push_back(ensure_stream(nats, options, settings, streams.size()));
    } catch (const StreamMismatch&) {
      throw;
    } catch (const Error&) {
      // NATS may be electing a leader, or another gateway may be making the same stream.
      if (std::chrono::steady_clock::now() > deadline) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
  }
  return streams;
}

std::vector<PartitionStatus> read_status(const NatsOptions& options) {
  const Nats nats(options);
  std::vector<PartitionStatus> statuses;
  for (std::uint64_t partitions = 1; statuses.size() < partitions;) {
    const std::string name = stream_name(options, statuses.size());
    const std::optional<StreamState> stream = read_stream(nats, options, statuses.size());
    if (!stream) throw Error("there is no stream {}: a gateway makes it", name);
    partitions = stream->settings.partitions;
    PartitionStatus& status =
        statuses.emplace_back(PartitionStatus{stream->leader, stream->last_seq, std::nullopt});
    jsConsumerInfo* consumer = nullptr;
    const natsStatus found =
        js_GetConsumerInfo(&consumer, nats.jetstream(), name.c_str(), kConsumerName, nullptr, nullptr);
    if (found == NATS_NOT_FOUND) continue;
    check_nats(found, "read the worker of " + name);
    const NatsHandle<jsConsumerInfo, jsConsumerInfo_Destroy> owned(consumer);
    // A worker starts a new consumer just past what it has.
    const std::uint64_t stored = std::max(consumer->AckFloor.Stream + 1, consumer->Config->OptStartSeq) - 1;
    // One that is past the end has read what the stream has since lost, and may lack any of what is there.
    status.lag = stored <= stream->last_seq ? stream->last_seq - stored : stream->last_seq;
  }
  return statuses;
}

}  // namespace hindsight::cluster
