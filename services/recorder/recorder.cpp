#include "services/recorder/recorder.hpp"

namespace hindsight::recorder {

WriteLoopOptions write_loop_options(const RecorderOptions& options, feed::Feed& feed,
                                    OnDiskFault on_disk_fault) {
  WriteLoopOptions loop{options.log, options.writer, on_disk_fault, options.checkpoints, options.retention};
  loop.writer.on_append = std::bind_front(&feed::Feed::on_append, &feed);
  loop.on_durable = std::bind_front(&feed::Feed::on_durable, &feed);
  loop.after_pruning.emplace_back([&feed](auto&, storage::Position end, auto&, const std::stop_token& stop) {
    feed.await_sweep(end, stop);
  });
  return loop;
}

Recorder::Recorder(const RecorderOptions& options, Metrics& metrics)
    : access_(options.access, metrics),
      router_(access_, options.endpoint),
      intake_(router_, access_, options.limits),
      feed_(options.log, options.feed, router_, access_, metrics),
      committer_(write_loop_options(options, feed_, OnDiskFault::reopen), intake_.outcome_handler(),
                 metrics) {
  if (!options.http.address.empty()) http_.emplace(options.http, access_, router_, intake_, committer_);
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
  if (http_) http_->stop_taking();
  while (!intake_.is_idle()) router_.poll(nullptr);
}

}  // namespace hindsight::recorder
