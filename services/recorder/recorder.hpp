#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "services/feed/feed.hpp"
#include "services/intake/http_intake.hpp"
#include "services/recorder/committer.hpp"

namespace hindsight::recorder {

inline constexpr const char* kDefaultEndpoint = "tcp://127.0.0.1:7447";

struct RecorderOptions {
  std::filesystem::path log{};
  std::string endpoint = kDefaultEndpoint;
  net::AccessOptions access{};
  intake::IntakeLimits limits{};
  intake::HttpOptions http{};
  storage::WriterOptions writer{};
  CheckpointOptions checkpoints{};
  RetentionOptions retention{};
  feed::FeedOptions feed{};
};

// For a loop that writes the options' log, and tells `feed` what it appends and when that is durable.
WriteLoopOptions write_loop_options(const RecorderOptions& options, feed::Feed& feed,
                                    OnDiskFault on_disk_fault);

// Takes batches from any number of publishers, acknowledges each once it is on the disk, and only then shows
// it to subscribers.
class Recorder {
 public:
  // It is listening when this returns. Throws if the endpoint or the log cannot be had.
  Recorder(const RecorderOptions& options, Metrics& metrics);
  Recorder(Recorder&&) = delete;
  ~Recorder() { feed_.stop(); }

  const std::string& endpoint() const { return router_.endpoint(); }
  // Empty if there is no plain feed.
  std::string feed_endpoint() const { return feed_.plain_feed_endpoint(); }
  // Empty if it takes no HTTP.
  std::string http_url() const { return http_ ? http_->url() : std::string(); }
  // Serves on the caller's thread. When told to stop, it first answers every batch that it has taken.
  void run(const std::function<bool()>& should_stop);

 private:
  net::AccessControl access_;
  net::Router router_;
  intake::Intake intake_;
  feed::Feed feed_;
  Committer committer_;
  std::optional<intake::HttpIntake> http_;
};

}  // namespace hindsight::recorder
