#include "services/publisher/ring_source.hpp"

#include <algorithm>
#include <random>
#include <thread>

#include "base/text/keyword.hpp"
#include "base/text/timestamp.hpp"
#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight {
namespace {

constexpr std::size_t kSmallestRingBytes = 4096;

std::string with_random_suffix(std::string_view name) {
  constexpr std::size_t kDigits = 16;
  std::string full = repair_utf8(name, limits::kMaxNameBytes - kDigits - 1) + '~';
  std::random_device random;
  std::uint64_t bits = std::uniform_int_distribution<std::uint64_t>()(random);
  for (std::size_t digit = 0; digit < kDigits; ++digit, bits >>= 4U) full += "0123456789abcdef"[bits & 15U];
  return full;
}

class RingSource final : public Source {
 public:
  explicit RingSource(std::shared_ptr<SourceChannel> channel) : channel_(std::move(channel)) {}
  ~RingSource() override { stop({}); }

  std::string_view name() const override { return channel_->name; }
  Name intern(std::string_view text) override { return channel_->names.intern(text); }

  void set_clock(std::uint64_t frame, double seconds) override {
    stamp_.frame = frame;
    stamp_.time = seconds;
  }

  void write(const EventBody& body) override {
    if (stopped_) return;
    if (const auto* last = std::get_if<event::SourceStopped>(&body)) return stop_with(*last);
    if (!channel_->ring.push(stamp_, body) && !wait_for_room(body))
      channel_->dropped.fetch_add(1, std::memory_order_relaxed);
    ++stamp_.seq;
  }

  void stop(std::string_view reason) override {
    if (!stopped_) stop_with({intern(reason)});
  }

 private:
  bool wait_for_room(const EventBody& body) {
    if (!channel_->may_block || flatten(stamp_, body, {}, {}) > channel_->ring.capacity()) return false;
    while (channel_->may_block && channel_->home.is_this_one()) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      if (channel_->ring.push(stamp_, body)) return true;
    }
    return false;
  }

  void stop_with(event::SourceStopped body) {
    stopped_ = true;
    channel_->last_event = {stamp_.seq, stamp_.frame, stamp_.time, body};
    channel_->has_stopped.store(true, std::memory_order_release);
  }

  std::shared_ptr<SourceChannel> channel_;
  Stamp stamp_{.seq = 1};  // Of the next event.
  bool stopped_ = false;
};

}  // namespace

SourceChannel::SourceChannel(const SourceOptions& source, const PublisherOptions& publisher,
                             HomeProcess publisher_home)
    : ring(std::max(publisher.source_buffer_bytes, kSmallestRingBytes)),
      match(source.match.empty() ? "default" : source.match),
      name(with_random_suffix(source.name.empty() ? to_string(source.role) : source.name)),
      home(publisher_home),
      may_block(publisher.blocking) {}

std::unique_ptr<Source> start_source(std::shared_ptr<SourceChannel> channel, const SourceOptions& options) {
  auto source = std::make_unique<RingSource>(std::move(channel));
  std::vector<Label> labels;
  labels.reserve(options.labels.size());
  for (const auto& [name, value] : options.labels)
    labels.push_back({source->intern(name), source->intern(value)});
  std::vector<Name> traits;
  for (const std::string& trait : options.traits) {
    if (const Name name = source->intern(as_keyword(trait))) traits.push_back(name);
  }
  const Name verdicts = source->intern("verdicts");
  source->write(event::SourceStarted{.role = options.role,
                                     .profile = options.profile,
                                     .partial = options.partial,
                                     .covers = {&verdicts, options.covers_verdicts ? 1U : 0U},
                                     .wall_time = format_timestamp(wall_clock_now()),
                                     .labels = labels,
                                     .traits = traits});
  return source;
}

}  // namespace hindsight
