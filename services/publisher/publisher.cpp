#include <condition_variable>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include <hindsight/publisher.hpp>

#include "schemas/batch/batch_encoder.hpp"
#include "services/publisher/home_process.hpp"
#include "services/publisher/ring_source.hpp"
#include "services/publisher/transport.hpp"

namespace hindsight {

// The publisher's thread. It polls the sources, since waking it would cost the game a system call.
class Publisher::Worker {
 public:
  Worker(PublisherOptions options, std::unique_ptr<Transport> transport)
      : options_(std::move(options)),
        transport_(std::move(transport)),
        encoder_([this](SealedBatch batch) { last_batch_ = transport_->add(std::move(batch.bytes)); }),
        thread_([this] { run(); }) {}

  Worker(Worker&&) = delete;

  ~Worker() {
    flush(options_.linger);
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    thread_.join();
  }

  bool is_in_forked_child() const { return !home_.is_this_one(); }

  std::unique_ptr<Source> open_source(const SourceOptions& options) {
    auto channel = std::make_shared<SourceChannel>(options, options_, home_);
    if (!is_in_forked_child()) {
      const std::scoped_lock lock(mutex_);
      arrivals_.push_back(channel);
    }
    return start_source(std::move(channel), options);
  }

  FlushResult flush(std::chrono::milliseconds timeout) {
    if (is_in_forked_child()) return {"a publisher does not survive fork(): create another in the child"};
    std::unique_lock lock(mutex_);
    const std::uint64_t flush = ++flushes_asked_;
    const auto bounded = std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1));
    if (!flushed_.wait_for(lock, bounded, [&] { return flushes_done_ >= flush; })) return {delay_};
    return {first_loss_};
  }

  PublisherStats stats() const {
    if (is_in_forked_child()) return {};
    const std::scoped_lock lock(mutex_);
    return stats_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct OpenSource {
    std::shared_ptr<SourceChannel> channel;
    Seq sent_seq = 0;
    std::optional<Clock::time_point> waiting_since{};
    bool finished = false;
  };

  void run() {
    constexpr std::chrono::milliseconds kPollInterval(4);
    std::uint64_t flushes_sealed = 0;
    std::uint64_t batch_to_await = 0;
    while (const std::optional<std::uint64_t> asked = take_requests()) {
      const bool flushing = *asked > flushes_sealed && transport_->has_room();
      const bool busy = collect(flushing);
      if (flushing) {
        flushes_sealed = *asked;
        batch_to_await = last_batch_;
      }
      transport_->work(busy || flushing ? std::chrono::milliseconds(0) : kPollInterval);
      publish_progress(transport_->is_answered_through(batch_to_await) ? flushes_sealed : 0);
    }
    collect(true);
    transport_->park();
    for (const OpenSource& source : sources_) source.channel->may_block = false;
  }

  // How many flushes have been asked for, or nothing when it is time to stop.
  std::optional<std::uint64_t> take_requests() {
    const std::scoped_lock lock(mutex_);
    for (auto& channel : arrivals_) sources_.push_back({std::move(channel)});
    arrivals_.clear();
    return closing_ ? std::nullopt : std::optional(flushes_asked_);
  }

  // Seals a batch for each source that is due. True if one is writing fast enough to need another look at
  // once.
  bool collect(bool everything) {
    const Clock::time_point now = Clock::now();
    bool busy = false;
    for (OpenSource& source : sources_) {
      SourceChannel& channel = *source.channel;
      if (channel.dropped.load(std::memory_order_relaxed) != 0) dropped_ += channel.dropped.exchange(0);
      // Read first: the ring is complete only once this is set.
      const bool stopped = channel.has_stopped.load(std::memory_order_acquire);
      const std::size_t waiting = channel.ring.waiting_bytes();
      if (waiting == 0 && !stopped) continue;
      if (!source.waiting_since) source.waiting_since = now;
      const bool filling = waiting >= channel.ring.capacity() / 4;
      const bool due = stopped || filling || now - *source.waiting_since >= options_.max_batch_age;
      if (!everything && !(due && transport_->has_room())) continue;
      seal(source, stopped);
      busy = busy || filling;
    }
    std::erase_if(sources_, [](const OpenSource& source) { return source.finished; });
    return busy;
  }

  void seal(OpenSource& source, bool stopped) {
    SourceChannel& channel = *source.channel;
    bool told = false;
    const auto encode = [&](const Event& event) {
      const EventCheck check = encoder_.add(event);
      if (check.passed()) {
        source.sent_seq = event.seq;
        return;
      }
      ++dropped_;
      if (!options_.on_problem || std::exchange(told, true)) return;
      options_.on_problem("event #" + std::to_string(event.seq) + " of " + channel.name + ", " +
                          std::string(type_name(event.body)) + ", was dropped: " + check.problem());
    };
    encoder_.start(channel.match, channel.name, source.sent_seq);
    channel.ring.drain(encode);
    if (stopped) {
      if (!std::isfinite(channel.last_event.time)) channel.last_event.time = 0;
      encode(channel.last_event);
    }
    encoder_.seal();
    source.waiting_since.reset();
    source.finished = stopped;
  }

  void publish_progress(std::uint64_t flushes_done) {
    const std::scoped_lock lock(mutex_);
    stats_ = transport_->stats();
    stats_.dropped_events = dropped_;
    if (flushes_done_ == flushes_asked_) return;
    delay_ = transport_->delay();
    first_loss_ = transport_->first_loss();
    flushes_done_ = std::max(flushes_done_, flushes_done);
    flushed_.notify_all();
  }

  const PublisherOptions options_;
  const HomeProcess home_;

  // Only the publisher's thread touches these.
  std::unique_ptr<Transport> transport_;
  BatchEncoder encoder_;
  std::vector<OpenSource> sources_;
  std::uint64_t last_batch_ = 0;
  std::uint64_t dropped_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable flushed_;
  std::vector<std::shared_ptr<SourceChannel>> arrivals_;
  std::uint64_t flushes_asked_ = 0;
  std::uint64_t flushes_done_ = 0;
  bool closing_ = false;
  PublisherStats stats_;
  std::string delay_ = "the time was up before anything could be sent";
  std::string first_loss_;

  std::thread thread_;
};

std::unique_ptr<Publisher> Publisher::create(PublisherOptions options, std::string* error) {
  std::string ignored;
  std::unique_ptr<Transport> transport = Transport::open(options, error != nullptr ? *error : ignored);
  if (!transport) return nullptr;
  return std::unique_ptr<Publisher>(
      new Publisher(std::make_unique<Worker>(std::move(options), std::move(transport))));
}

Publisher::Publisher(std::unique_ptr<Worker> worker) : worker_(std::move(worker)) {}

Publisher::~Publisher() {
  // The child has no thread to join, and the sockets are still the parent's, so its copy is left untouched.
  if (worker_->is_in_forked_child()) std::ignore = worker_.release();
}

std::unique_ptr<Source> Publisher::open_source(const SourceOptions& options) {
  return worker_->open_source(options);
}
FlushResult Publisher::flush(std::chrono::milliseconds timeout) { return worker_->flush(timeout); }
PublisherStats Publisher::stats() const { return worker_->stats(); }

}  // namespace hindsight
