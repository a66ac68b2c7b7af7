#include "services/cluster/stream_reader.hpp"

#include <charconv>
#include <span>
#include <utility>

namespace hindsight::cluster {
namespace {

// Batches may be a megabyte each, and the server drops a client that has 64 MB waiting.
constexpr int kBatchesPerFetch = 48;
constexpr int kFetchMilliseconds = 250;
constexpr auto kLongestSilence = std::chrono::seconds(2);

std::string_view header_of(natsMsg* message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message, name, &value) == NATS_OK ? value : "";
}

StreamMessage entry_of(natsMsg* message) {
  jsMsgMetaData* details = nullptr;
  check_nats(natsMsg_GetMetaData(&details, message), "read a message of JetStream");
  const NatsHandle<jsMsgMetaData, jsMsgMetaData_Destroy> owned(details);
  std::int64_t received_us = details->Timestamp / 1000;
  const std::string_view stamp = header_of(message, kReceivedHeader);
  std::from_chars(stamp.data(), stamp.data() + stamp.size(), received_us);
  return {details->Sequence.Stream,
          {std::string(header_of(message, kSenderHeader)), WallTime(WallTime::duration(received_us))},
          std::string(data_of(*message)),
          header_of(message, kPackedHeader).empty() ? storage::Form::as_sent : storage::Form::packed};
}

}  // namespace

StreamReader::StreamReader(const Nats& nats, NatsOptions options, std::uint64_t partition, std::string id,
                           std::uint64_t seq)
    : nats_(&nats), options_(std::move(options)), partition_(partition), id_(std::move(id)), seq_(seq) {}

StreamState StreamReader::checked_state() {
  const std::string name = stream_name(options_, partition_);
  const std::optional<StreamState> stream = read_stream(*nats_, options_, partition_);
  if (!stream) throw Error("the stream {} is gone", name);
  if (stream->id != id_) throw Error("the stream {} was made anew, so this log no longer follows it", name);
  oldest_seq_ = std::max<std::uint64_t>(stream->first_seq, 1);
  if (oldest_seq_ > seq_ + 1) {
    throw StreamGap(
        "the stream {} no longer reaches back far enough: it starts at batch {}, and the log needs {}", name,
        oldest_seq_, seq_ + 1);
  }
  if (stream->last_seq < seq_)
    throw Error("the stream {} ends at batch {}, before the log's {}", name, stream->last_seq, seq_);
  return *stream;
}

// Only the log knows what is stored, so JetStream's consumer is made afresh to start after that.
void StreamReader::subscribe() {
  checked_state();
  const std::string name = stream_name(options_, partition_);
  const natsStatus deleted =
      js_DeleteConsumer(nats_->jetstream(), name.c_str(), kConsumerName, nullptr, nullptr);
  if (deleted != NATS_NOT_FOUND) check_nats(deleted, "replace the consumer of " + name);
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.Durable = kConsumerName;
  config.DeliverPolicy = js_DeliverByStartSequence;
  config.OptStartSeq = seq_ + 1;
  config.AckPolicy = js_AckAll;
  check_nats(js_AddConsumer(nullptr, nats_->jetstream(), name.c_str(), &config, nullptr, nullptr),
             "make a consumer of " + name);
  jsSubOptions binding;
  jsSubOptions_Init(&binding);
  binding.Stream = name.c_str();
  binding.Consumer = kConsumerName;
  natsSubscription* consumer = nullptr;
  check_nats(js_PullSubscribe(&consumer, nats_->jetstream(), batch_subject(options_, partition_).c_str(),
                              kConsumerName, nullptr, &binding, nullptr),
             "read " + name);
  consumer_.reset(consumer);
  heard_at_ = std::chrono::steady_clock::now();
}

std::vector<StreamMessage> StreamReader::fetch() {
  if (!consumer_) subscribe();
  natsMsgList list{};
  const natsStatus status =
      natsSubscription_Fetch(&list, consumer_.get(), kBatchesPerFetch, kFetchMilliseconds, nullptr);
  const NatsHandle<natsMsgList, natsMsgList_Destroy> owned(&list);
  bool in_step = status == NATS_OK || status == NATS_TIMEOUT;
  std::vector<StreamMessage> entries;
  for (natsMsg*& message : std::span(list.Msgs, list.Count)) {
    StreamMessage entry = entry_of(message);
    in_step = in_step && entry.seq <= seq_ + entries.size() + 1;
    if (!in_step) break;
    if (entry.seq > seq_ + entries.size()) entries.push_back(std::move(entry));
    latest_.reset(std::exchange(message, nullptr));
  }
  seq_ += entries.size();
  const auto now = std::chrono::steady_clock::now();
  if (!entries.empty()) heard_at_ = now;
  // A delivery that was lost with a server looks like a quiet stream.
  if (now - heard_at_ > kLongestSilence) {
    heard_at_ = now;
    in_step = in_step && checked_state().last_seq == seq_;
  }
  if (!in_step) consumer_.reset();
  return entries;
}

void StreamReader::acknowledge() {
  // The acknowledgement serves only to show the lag, so losing one costs nothing.
  if (const NatsMessage message = std::move(latest_); message && consumer_)
    natsMsg_Ack(message.get(), nullptr);
}

}  // namespace hindsight::cluster
