#pragma once

#include <filesystem>
#include <string>

#include "base/os/file.hpp"
#include "services/cluster/nats.hpp"
#include "services/feed/feed_store.hpp"

namespace hindsight::cluster {

// Publishes a log's live findings to a NATS subject, as JSON. After a crash or a rebuild it may repeat some,
// which their ids show.
class FindingRelay {
 public:
  FindingRelay(const Nats& nats, std::string subject, const std::filesystem::path& log);

  // Publishes a bounded number of the findings that have not been relayed yet. Throws if NATS does not take
  // them.
  void relay(feed::FeedStore& announced);

 private:
  const Nats* nats_;
  std::string subject_;
  File relayed_;
};

}  // namespace hindsight::cluster
