#include "services/cluster/stream_reader.hpp"

#include <spdlog/spdlog.h>

#include <charconv>
#include <span>
#include <utility>

namespace hindsight::cluster {
namespace {

// Batches may be a megabyte each, and the server drops a client that has 64 MB waiting.
constexpr int kBatchesPerFetch = 48;
constexpr int kFetchMilliseconds = 250;
constexpr auto kLongestSilence = std::chrono::seconds(2);
// A stream changes its history only across a restart or an election, which take longer than this.
constexpr auto kCheckInterval = std::chrono::milliseconds(100);

std::string_view header_of(natsMsg* message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message, name, &value) == NATS_OK ? value : "";
}

// The gateway's stamp tells a batch from the same one sent again.
StreamMark mark_of(std::uint64_t seq, natsMsg* message) {
  return {seq, storage::sha256({header_of(message, kReceivedHeader), "\n", data_of(*message)})};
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
          header_of(message, kPackedHeader).empty() ? storage::Form::as_sent : storage::Form::packed,
          details->NumPending};
}

}  // namespace

StreamReader::StreamReader(const Nats& nats, NatsOptions options, std::uint64_t partition, std::string id,
                           StreamPlace place, std::function<bool(std::uint64_t)> was_erased)
    : nats_(&nats),
      options_(std::move(options)),
      partition_(partition),
      id_(std::move(id)),
      place_(std::move(place)),
      was_erased_(std::move(was_erased)) {}

StreamState StreamReader::current_state() {
  const std::string name = stream_name(options_, partition_);
  const std::optional<StreamState> stream = read_stream(*nats_, options_, partition_);
  if (!stream) throw Error("the stream {} is gone", name);
  if (stream->id != id_) throw Error("the stream {} was made anew, so this log no longer follows it", name);
  oldest_seq_ = std::max<std::uint64_t>(stream->first_seq, 1);
  return *stream;
}

// Empty if the stream has no message of that number.
std::optional<StreamMark> StreamReader::mark_at(std::uint64_t seq) const {
  const std::string name = stream_name(options_, partition_);
  natsMsg* message = nullptr;
  const natsStatus status = js_GetMsg(&message, nats_->jetstream(), name.c_str(), seq, nullptr, nullptr);
  if (status == NATS_NOT_FOUND) return std::nullopt;
  check_nats(status, fmt::format("read batch {} of the stream {}", seq, name));
  return mark_of(seq, NatsMessage(message).get());
}

// Whether what follows the place in the stream is what follows it in the log. A place that has aged out of
// the stream leaves nothing in it to skip. One with no mark can only be believed, and gets its mark here.
bool StreamReader::stream_has_place() {
  if (place_.seq == 0) return true;
  const std::optional<StreamMark> found = mark_at(place_.seq);
  if (!found) {
    const StreamState stream = current_state();
    return place_.seq < stream.first_seq ||
           (place_.seq <= stream.last_seq && (!place_.is_marked() || was_erased_(place_.seq)));
  }
  if (!place_.is_marked()) place_.advance(*found);
  return found == place_.marks.back();
}

void StreamReader::go_back_to_shared_history() {
  std::vector<StreamMark> marks = place_.marks;
  while (!marks.empty() && mark_at(marks.back().seq) != marks.back()) marks.pop_back();
  const std::uint64_t seq = marks.empty() ? oldest_seq_ - 1 : marks.back().seq;
  spdlog::warn(
      "the stream {} has lost batches that the log has, up to number {}; reading it again from number {}",
      stream_name(options_, partition_), place_.seq, seq + 1);
  place_ = {seq, std::move(marks)};
}

// Moves the place on to just before the next message that the stream has.
void StreamReader::pass_erased(std::uint64_t last_seq) {
  for (; place_.seq < last_seq && (place_.seq + 1 < oldest_seq_ || !mark_at(place_.seq + 1)); ++place_.seq) {
    if (was_erased_(place_.seq + 1)) continue;
    const std::string name = stream_name(options_, partition_);
    if (place_.seq + 1 >= oldest_seq_)
      throw StreamGap("the stream {} has lost batch {}, which no pruning erased", name, place_.seq + 1);
    throw StreamGap(
        "the stream {} no longer reaches back far enough: it starts at batch {}, and the log needs {}", name,
        oldest_seq_, place_.seq + 1);
  }
}

bool StreamReader::is_next_after(std::uint64_t seq, std::uint64_t next) const {
  while (seq + 1 < next && was_erased_(seq + 1)) ++seq;
  return seq + 1 == next;
}

// Only the log knows what is stored, so JetStream's consumer is made afresh to start after that.
void StreamReader::subscribe() {
  const std::string name = stream_name(options_, partition_);
  const std::uint64_t last_seq = current_state().last_seq;
  if (!stream_has_place()) go_back_to_shared_history();
  pass_erased(last_seq);
  lag_ = last_seq - std::min(last_seq, place_.seq);
  const natsStatus deleted =
      js_DeleteConsumer(nats_->jetstream(), name.c_str(), kConsumerName, nullptr, nullptr);
  if (deleted != NATS_NOT_FOUND) check_nats(deleted, "replace the consumer of " + name);
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.Durable = kConsumerName;
  config.DeliverPolicy = js_DeliverByStartSequence;
  config.OptStartSeq = place_.seq + 1;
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
  // Whatever goes wrong from here on, a throw included, is mended by subscribing again.
  NatsSubscription consumer = std::move(consumer_);
  if (status != NATS_OK && status != NATS_TIMEOUT) return {};
  const std::span<natsMsg*> messages(list.Msgs, list.Count);
  std::vector<StreamMessage> entries;
  for (natsMsg* message : messages) {
    StreamMessage entry = entry_of(message);
    if (!is_next_after(entries.empty() ? place_.seq : entries.back().seq, entry.seq)) break;
    entries.push_back(std::move(entry));
  }
  const bool is_in_order = entries.size() == messages.size();
  const auto now = std::chrono::steady_clock::now();
  // A delivery that was lost with a server looks like a quiet stream.
  const bool is_silent = entries.empty() && now - heard_at_ > kLongestSilence;
  if (is_silent && current_state().last_seq != place_.seq) return {};
  if (is_silent || !entries.empty()) {
    heard_at_ = now;
    if (now - checked_at_ > kCheckInterval) {
      if (!stream_has_place()) return {};
      checked_at_ = now;
    }
  }
  if (!entries.empty()) {
    natsMsg*& last = messages[entries.size() - 1];
    place_.advance(mark_of(entries.back().seq, last));
    latest_.reset(std::exchange(last, nullptr));
  }
  if (is_silent || !entries.empty()) lag_ = is_silent ? 0 : entries.back().pending;
  if (is_in_order) consumer_ = std::move(consumer);
  return entries;
}

void StreamReader::acknowledge() {
  // The acknowledgement serves only to show the lag, so losing one costs nothing.
  if (const NatsMessage message = std::move(latest_); message && consumer_)
    natsMsg_Ack(message.get(), nullptr);
}

}  // namespace hindsight::cluster
