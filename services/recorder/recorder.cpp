#include "services/recorder/recorder.hpp"

namespace hindsight::recorder {

Recorder::Recorder(const RecorderOptions& options, Metrics& metrics)
    : gate_(options.access),
      switchboard_(gate_, options.endpoint),
      intake_(switchboard_, gate_, metrics, options.limits),
      committer_(options.log, options.writer, {intake_.outcome_handler(), options.housekeeping}, metrics) {}

void Recorder::run(const std::function<bool()>& should_stop) {
  const std::function<void(Request)> take = [this](Request request) {
    intake_.take(std::move(request), committer_);
  };
  while (!should_stop()) {
    switchboard_.turn(intake_.is_full() ? nullptr : take);
    committer_.dispatch();
  }
  while (!intake_.is_idle()) switchboard_.turn(nullptr);
}

}  // namespace hindsight::recorder
