#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <hindsight/publisher.hpp>

#include "services/publisher/event_ring.hpp"
#include "services/publisher/home_process.hpp"

namespace hindsight {

// What a source and the publisher's thread share. Either of them may be destroyed first.
struct SourceChannel {
  SourceChannel(const SourceOptions& source, const PublisherOptions& publisher, HomeProcess publisher_home);

  EventRing ring;
  const std::string match;
  const std::string name;
  const HomeProcess home;  // The only one in which the ring is drained.
  Names names;             // The publisher's thread reads only the entries that events point to.
  std::atomic<std::uint64_t> dropped = 0;
  std::atomic<bool> may_block;  // Cleared when the publisher goes.
  // `source_stopped` has a place of its own, so that it needs no room in the ring.
  std::atomic<bool> has_stopped = false;
  Event last_event;
};

// Writes `source_started`, and returns the game's end of the channel.
std::unique_ptr<Source> start_source(std::shared_ptr<SourceChannel> channel, const SourceOptions& options);

}  // namespace hindsight
