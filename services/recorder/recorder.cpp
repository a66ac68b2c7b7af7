#include "services/recorder/recorder.hpp"

namespace hindsight::recorder {
namespace {

storage::WriterOptions telling(feed::Feed& feed, storage::WriterOptions options) {
  options.on_append = [&feed](const storage::Envelope& envelope, std::string_view batch) {
    feed.on_append(envelope, batch);
  };
  return options;
}

}  // namespace

Recorder::Recorder(const RecorderOptions& options, Metrics& metrics)
    : access_(options.access),
      router_(access_, options.endpoint),
      intake_(router_, access_, metrics, options.limits),
      feed_(options.log, options.feed, router_, access_, metrics),
      committer_(options.log, telling(feed_, options.writer),
                 {intake_.outcome_handler(), options.housekeeping,
                  [this](std::uint64_t size) { feed_.on_durable(size); }},
                 metrics) {
  feed_.start();
}

void Recorder::run(const std::function<bool()>& should_stop) {
  const std::function<void(net::Request)> take = [this](net::Request request) {
    if (feed::is_request(request.frames.front())) return feed_.take(std::move(request));
    intake_.take(std::move(request), committer_);
  };
  while (!should_stop()) {
    router_.poll(intake_.is_full() ? nullptr : take);
    committer_.dispatch();
  }
  while (!intake_.is_idle()) router_.poll(nullptr);
}

}  // namespace hindsight::recorder
