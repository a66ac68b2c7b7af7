#include "services/cluster/stream_writer.hpp"

#include <simdjson.h>
#include <spdlog/spdlog.h>

#include <charconv>
#include <map>
#include <mutex>
#include <utility>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::cluster {
namespace {

// Shorter than a publisher's patience, so that it hears the reason.
constexpr auto kAnswerTimeout = std::chrono::milliseconds(1500);
constexpr std::size_t kHeaderAllowance = 2 * limits::kMaxNameBytes;
constexpr auto kProbeInterval = std::chrono::milliseconds(500);
constexpr std::string_view kProbeToken = "probe";  // Ends a reply's subject in place of a batch's id.
constexpr const char* kUnreachable = "no NATS server can be reached";

// Empty if the reply says that the stream has the batch.
std::string fault_in(natsMsg& reply) {
  if (natsMsg_IsNoResponders(&reply)) return "the stream has no leader: JetStream may have lost its quorum";
  simdjson::dom::parser parser;
  const auto answer = parser.parse(std::string(data_of(reply)));
  std::uint64_t seq = 0;
  if (answer["error"].error() != simdjson::SUCCESS && answer["seq"].get(seq) == simdjson::SUCCESS && seq != 0)
    return {};
  std::string_view description;
  if (answer["error"]["description"].get(description) != simdjson::SUCCESS)
    description = "its answer cannot be read";
  return "JetStream refused it: " + std::string(description);
}

// Whether the reply to a request for a stream's state shows that the stream could take a batch.
bool shows_a_led_stream(natsMsg& reply) {
  simdjson::dom::parser parser;
  const auto answer = parser.parse(std::string(data_of(reply)));
  return answer["error"].error() == simdjson::NO_SUCH_FIELD &&
         (answer["cluster"].error() == simdjson::NO_SUCH_FIELD ||
          answer["cluster"]["leader"].error() == simdjson::SUCCESS);
}

}  // namespace

// The batches that await JetStream's answer. The client's thread may hold it for a moment after the writer
// has gone.
class StreamWriter::Waiting {
 public:
  Waiting(OnOutcomes on_outcomes, Metrics& metrics)
      : on_outcomes_(std::move(on_outcomes)), metrics_(&metrics) {}

  std::uint64_t add(intake::ReplyTo reply_to, std::uint64_t events) {
    const std::scoped_lock lock(mutex_);
    batches_.emplace(++last_id_, Batch{std::move(reply_to), events, Clock::now()});
    return last_id_;
  }

  void answer(std::uint64_t id, const std::string& fault) {
    const std::scoped_lock lock(mutex_);
    if (auto entry = batches_.extract(id)) report(std::move(entry.mapped()), fault);
  }

  void expire() {
    const std::scoped_lock lock(mutex_);
    while (!batches_.empty() && Clock::now() - batches_.begin()->second.sent > kAnswerTimeout) {
      report(std::move(batches_.extract(batches_.begin()).mapped()),
             "JetStream does not acknowledge: it may have lost its quorum");
    }
  }

  bool is_failing() {
    const std::scoped_lock lock(mutex_);
    return is_failing_;
  }

  // For news of JetStream that came with no batch. An empty fault is good news.
  void note(const std::string& fault) {
    const std::scoped_lock lock(mutex_);
    if (!is_abandoned_) update_health(fault);
  }

  void abandon() {
    const std::scoped_lock lock(mutex_);
    batches_.clear();
    is_abandoned_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Batch {
    intake::ReplyTo reply_to;
    std::uint64_t events;
    Clock::time_point sent;
  };

  void report(Batch batch, const std::string& fault) {
    if (fault.empty()) metrics_->count_commit(batch.events, batch.reply_to.bytes, Clock::now() - batch.sent);
    update_health(fault);
    on_outcomes_({{std::move(batch.reply_to),
                   fault.empty() ? std::nullopt : std::optional(ingest::RefusalKind::unavailable), fault}});
  }

  void update_health(const std::string& fault) {
    // One partition may work while another fails, so the log gets at most a line a second.
    if (fault.empty() != is_failing_ || Clock::now() < tell_at_) return;
    is_failing_ = !fault.empty();
    tell_at_ = Clock::now() + std::chrono::seconds(1);
    metrics_->set_fault(fault);
    is_failing_ ? spdlog::error("batches are refused: {}", printable(fault))
                : spdlog::info("JetStream answers again");
  }

  OnOutcomes on_outcomes_;
  Metrics* metrics_;
  std::mutex mutex_;
  std::map<std::uint64_t, Batch> batches_;
  std::uint64_t last_id_ = 0;
  bool is_failing_ = false;
  bool is_abandoned_ = false;
  Clock::time_point tell_at_;
};

StreamWriter::StreamWriter(NatsOptions options, const StreamSettings& settings, OnOutcomes on_outcomes,
                           Metrics& metrics)
    : options_(std::move(options)),
      nats_(options_),
      waiting_(std::make_shared<Waiting>(std::move(on_outcomes), metrics)) {
  const std::int64_t max_payload = natsConnection_GetMaxPayload(nats_.connection());
  if (std::cmp_less(max_payload, limits::kMaxBatchBytes + kHeaderAllowance)) {
    throw Error("NATS has a max_payload of {} bytes, and a batch needs its default of 1 MB", max_payload);
  }
  streams_ = ensure_streams(nats_, options_, settings);

  natsInbox* inbox = nullptr;
  check_nats(natsInbox_Create(&inbox), "make a NATS inbox");
  inbox_ = std::string(inbox) + '.';
  natsInbox_Destroy(inbox);
  using Share = std::shared_ptr<Waiting>;
  const auto on_reply = [](natsConnection*, natsSubscription*, natsMsg* reply, void* share) {
    const NatsMessage owned(reply);
    const std::string_view subject = natsMsg_GetSubject(reply);
    Waiting& waiting = **static_cast<Share*>(share);
    if (subject.ends_with(kProbeToken)) {
      if (shows_a_led_stream(*reply)) waiting.note({});
      return;
    }
    std::uint64_t id = 0;
    std::from_chars(subject.data() + subject.rfind('.') + 1, subject.data() + subject.size(), id);
    waiting.answer(id, fault_in(*reply));
  };
  auto share = std::make_unique<Share>(waiting_);
  natsSubscription* replies = nullptr;
  check_nats(
      natsConnection_Subscribe(&replies, nats_.connection(), (inbox_ + '*').c_str(), on_reply, share.get()),
      "subscribe to NATS");
  replies_.reset(replies);
  natsSubscription_SetOnCompleteCB(
      replies, [](void* done) { delete static_cast<Share*>(done); }, share.release());
}

StreamWriter::~StreamWriter() { waiting_->abandon(); }

void StreamWriter::submit(intake::ReplyTo reply_to, storage::Receipt receipt, storage::PreparedBatch batch) {
  nats_.check_open();
  const std::uint64_t id = waiting_->add(std::move(reply_to), batch.header.events());
  try {
    // While NATS is away, its client would queue the batch, and send it long after we had given up.
    if (!nats_.is_connected()) throw Error(kUnreachable);
    const std::uint64_t partition = partition_of(batch.header.match, streams_.size());
    const std::string subject = batch_subject(options_, partition);
    natsMsg* message = nullptr;
    check_nats(natsMsg_Create(&message, subject.c_str(), (inbox_ + std::to_string(id)).c_str(),
                              batch.sent.data(), static_cast<int>(batch.sent.size())),
               "make a NATS message");
    const NatsMessage owned(message);
    check_nats(natsMsgHeader_Set(message, kReceivedHeader,
                                 std::to_string(receipt.time.time_since_epoch().count()).c_str()),
               "stamp it");
    if (!receipt.sender.empty())
      check_nats(natsMsgHeader_Set(message, kSenderHeader, receipt.sender.c_str()), "stamp it");
    if (batch.form() == storage::Form::packed && streams_[partition].takes_packed)
      check_nats(natsMsgHeader_Set(message, kPackedHeader, "1"), "stamp it");
    check_nats(natsConnection_PublishMsg(nats_.connection(), message), "publish to NATS");
  } catch (const Error& error) {
    waiting_->answer(id, error.what());
  }
}

void StreamWriter::dispatch() {
  waiting_->expire();
  if (std::chrono::steady_clock::now() >= probe_at_) probe();
}

// A load balancer sends no batch to a gateway that is failing, so its health cannot rest on batches alone.
void StreamWriter::probe() {
  probe_at_ = std::chrono::steady_clock::now() + kProbeInterval;
  nats_.check_open();
  if (!nats_.is_connected()) return waiting_->note(kUnreachable);
  if (!waiting_->is_failing()) return;
  // The library's own call for this would wait for the answer. A request that fails is made again next time.
  const std::string subject = "$JS.API.STREAM.INFO." + stream_name(options_, probes_++ % streams_.size());
  natsConnection_PublishRequest(nats_.connection(), subject.c_str(),
                                (inbox_ + std::string(kProbeToken)).c_str(), nullptr, 0);
}

}  // namespace hindsight::cluster
