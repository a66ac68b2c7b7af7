#pragma once

#include <functional>
#include <string>

#include "base/text/timestamp.hpp"
#include "services/cluster/nats.hpp"

namespace hindsight::cluster {

struct StreamScan {
  std::string stream{};
  std::string subject{};
  std::uint64_t after = 0;    // It starts after this number,
  WallTime since{};           // or with none, at this time.
  std::uint64_t through = 0;  // It may stop at this number.
};

// Hands over the messages that the stream has of a subject, in order, each with its number. Throws if
// JetStream stops answering before their end, and passes on what `take` throws.
void scan_stream(const Nats& nats, const StreamScan& scan,
                 const std::function<void(std::uint64_t seq, std::string_view data)>& take);

}  // namespace hindsight::cluster
