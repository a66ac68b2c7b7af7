#pragma once

#include <functional>
#include <string>

#include "services/cluster/nats_options.hpp"
#include "services/recorder/recorder.hpp"

namespace hindsight::cluster {

struct WorkerOptions {
  NatsOptions nats{};
  std::uint64_t partition = 0;
  // Its log, access, feed and housekeeping are a recorder's. Its endpoint serves only subscribers.
  recorder::RecorderOptions recorder{.endpoint = "tcp://127.0.0.1:*"};
  bool skip_lost = false;  // Go on, though the stream no longer has all that the log lacks.
};

// Stores and verifies one partition. It calls `on_ready` with its endpoint and that of its plain feed, and
// works until told to stop. It waits out a fault of NATS, and throws at one of its own disk or at a gap in
// the stream.
void run_worker(const WorkerOptions& options, Metrics& metrics,
                const std::function<void(const std::string&, const std::string&)>& on_ready,
                const std::function<bool()>& should_stop);

}  // namespace hindsight::cluster
