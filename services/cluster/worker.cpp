#include "services/cluster/worker.hpp"

#include <spdlog/spdlog.h>

#include <future>
#include <thread>
#include <utility>

#include "base/terminal/printable.hpp"
#include "services/cluster/finding_relay.hpp"
#include "services/cluster/ledger_keeper.hpp"
#include "services/cluster/partition_log.hpp"
#include "services/cluster/stream_eraser.hpp"

namespace hindsight::cluster {
namespace {

constexpr auto kRetryPause = std::chrono::milliseconds(200);
constexpr auto kPatienceAtStart = std::chrono::seconds(30);

// Empty if told to stop first. A worker may well start before the gateway that makes the streams.
std::optional<StreamState> await_stream(const Nats& nats, const WorkerOptions& options,
                                        const std::function<bool()>& should_stop) {
  const auto deadline = std::chrono::steady_clock::now() + kPatienceAtStart;
  for (; !should_stop(); std::this_thread::sleep_for(kRetryPause)) {
    std::optional<StreamState> first;
    try {
      first = read_stream(nats, options.nats, 0);
      std::optional<StreamState> stream = read_stream(nats, options.nats, options.partition);
      if (!stream)
        throw Error("there is no stream {}: a gateway makes it",
                    stream_name(options.nats, options.partition));
      ensure_ledger_stream(nats, options.nats, stream->settings.replicas);
      return stream;
    } catch (const Error&) {
      if (first && options.partition >= first->settings.partitions) {
        throw Error("there is no partition {}: the cluster has {}, counted from 0", options.partition,
                    first->settings.partitions);
      }
      if (std::chrono::steady_clock::now() > deadline) throw;
    }
  }
  return std::nullopt;
}

void warn_if_stream_outlasts_log(const WorkerOptions& options, const StreamState& stream) {
  const auto& [max_age, max_bytes] = options.recorder.retention;
  const auto& stream_age = stream.settings.max_age;
  if (!(stream_age ? max_age && *max_age < *stream_age : max_age || max_bytes)) return;
  spdlog::warn(
      "the stream {} keeps what this worker prunes for age or size, until its own --stream-age is up",
      stream_name(options.nats, options.partition));
}

// Supplies the write loop from a partition's stream, and serves subscribers meanwhile.
class Worker final : private recorder::BatchSupply {
 public:
  Worker(const WorkerOptions& options, const Nats& nats, const std::string& stream_id, Metrics& metrics,
         const std::function<bool()>& should_stop)
      : options_(&options),
        nats_(&nats),
        metrics_(&metrics),
        should_stop_(&should_stop),
        access_(options.recorder.access, metrics),
        router_(access_, options.recorder.endpoint),
        feed_(options.recorder.log, options.recorder.feed, router_, access_, metrics),
        loop_(loop_options(stream_id), metrics),
        partition_(options.recorder.log, loop_.log_id(), stream_id),
        ledger_({nats, options.nats, options.partition, stream_id, "log"}, options.recorder.log,
                feed_.tail()),
        eraser_(nats, options.nats, options.partition, stream_id),
        stream_(nats, options.nats, options.partition, stream_id, partition_.place(),
                [this](std::uint64_t seq) { return eraser_.has_erased(seq); }),
        relay_(nats, findings_subject(options.nats, options.partition), options.recorder.log) {
    catch_up_with_ledger();
    feed_.start();
  }
  Worker(Worker&&) = delete;
  ~Worker() override { feed_.stop(); }

  void run(const std::function<void(const std::string&, const std::string&)>& on_ready) {
    on_ready(router_.endpoint(), feed_.plain_feed_endpoint());
    std::future<void> writing = std::async(std::launch::async, [this] { loop_.run(*this); });
    while (writing.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      router_.poll([this](net::Request request) { take(std::move(request)); });
    }
    writing.get();
  }

 private:
  recorder::WriteLoopOptions loop_options(const std::string& stream_id) {
    auto loop = recorder::write_loop_options(options_->recorder, feed_, recorder::OnDiskFault::stop);
    loop.writer.id = stream_id;
    loop.after_pruning.emplace_back([this](const storage::GoneEvents& gone, storage::Position,
                                           storage::PruneOutcome& outcome, const std::stop_token& stop) {
      ledger_.record_all();
      eraser_.erase(gone, outcome, stop);
    });
    return loop;
  }

  // Nothing may be read or served before this, so it cannot be left for later.
  void catch_up_with_ledger() {
    std::exception_ptr first_fault;
    for (const auto deadline = std::chrono::steady_clock::now() + kPatienceAtStart;;) {
      try {
        return ledger_.catch_up(loop_);
      } catch (const UnreadableLedger&) {
        throw;
      } catch (const Error&) {
        if (!first_fault) first_fault = std::current_exception();
        if (std::chrono::steady_clock::now() > deadline || (*should_stop_)())
          std::rethrow_exception(first_fault);
        std::this_thread::sleep_for(kRetryPause);
      }
    }
  }

  // Batches go on being stored while the ledger cannot be written.
  void keep_ledger() {
    std::string fault;
    try {
      if (!ledger_.record_some()) return;
    } catch (const storage::UnreadableHolds& error) {
      fault = error.what();
    } catch (const Error& error) {
      fault = fmt::format("prunings and holds are not reaching the ledger: {}", error.what());
    }
    if (std::exchange(ledger_fault_, fault) == fault) return;
    if (!fault.empty()) spdlog::error("{}", printable(fault));
    metrics_->set_side_fault("ledger", fault);
  }

  void take(net::Request request) {
    if (feed::is_request(request.frames.front())) return feed_.take(std::move(request));
    const std::uint64_t id = ingest::decode_offer(request.frames.front()).value_or(ingest::Offer{}).id;
    const std::string answer = ingest::encode(ingest::Answer{
        .refused = {{id, ingest::RefusalKind::unavailable, "this is a worker: publish to a gateway"}}});
    router_.reply(request.peer, answer);
  }

  Gathered gather() override {
    group_.clear();
    if (fault_.empty()) with_nats([this] { relay_.relay(feed_.announced()); });
    if (fault_.empty()) keep_ledger();
    if ((*should_stop_)()) return {.is_last = true};
    with_nats([this] { group_ = stream_.fetch(); });
    fetched_at_ = std::chrono::steady_clock::now();
    metrics_->set_worker_lag(stream_.lag() + group_.size());
    Gathered gathered{.batches = group_.size()};
    for (const StreamMessage& message : group_) gathered.bytes += message.batch.size();
    return gathered;
  }

  // Only asking shows whether the stream has more, so a fetch that brought nothing is believed for a moment.
  bool is_idle() override {
    return group_.empty() && std::chrono::steady_clock::now() < fetched_at_ + std::chrono::milliseconds(100);
  }

  std::uint64_t append_to(storage::LogWriter& log) override {
    std::uint64_t events = 0;
    for (StreamMessage& message : group_) events += partition_.append(log, message);
    return events;
  }

  void on_committed() override {
    partition_.set_place(stream_.place());
    stream_.acknowledge();
    metrics_->set_worker_lag(stream_.lag());
  }

  void with_nats(const std::function<void()>& work) {
    try {
      work();
      if (std::exchange(fault_, {}).empty()) return;
      spdlog::info("JetStream answers again");
    } catch (const StreamGap& gap) {
      if (!options_->skip_lost)
        throw Error("{}; restore a backup of the log, or give --skip-lost", gap.what());
      spdlog::warn("{}; going on without those", gap.what());
      stream_.skip_gap();
    } catch (const Error& error) {
      nats_->check_open();
      if (std::exchange(fault_, error.what()).empty()) spdlog::error("{}; trying again", printable(fault_));
      std::this_thread::sleep_for(kRetryPause);
    }
    metrics_->set_fault(fault_);
  }

  const WorkerOptions* options_;
  const Nats* nats_;
  Metrics* metrics_;
  const std::function<bool()>* should_stop_;
  net::AccessControl access_;
  net::Router router_;
  feed::Feed feed_;
  recorder::WriteLoop loop_;
  PartitionLog partition_;
  LedgerKeeper ledger_;
  StreamEraser eraser_;
  StreamReader stream_;
  FindingRelay relay_;
  std::vector<StreamMessage> group_;
  std::chrono::steady_clock::time_point fetched_at_;
  std::string ledger_fault_;
  std::string fault_;  // Why NATS cannot be used just now.
};

}  // namespace

void run_worker(const WorkerOptions& options, Metrics& metrics,
                const std::function<void(const std::string&, const std::string&)>& on_ready,
                const std::function<bool()>& should_stop) {
  const Nats nats(options.nats);
  const std::optional<StreamState> stream = await_stream(nats, options, should_stop);
  if (!stream) return;
  warn_if_stream_outlasts_log(options, *stream);
  Worker(options, nats, stream->id, metrics, should_stop).run(on_ready);
}

}  // namespace hindsight::cluster
