#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include <hindsight/publisher.hpp>

#include "services/sender/line_batcher.hpp"

namespace hindsight {

struct FollowOptions {
  std::string input{};  // A file, a named pipe, or "-" for standard input.
  MatchChoice matches{};
  PublisherOptions publisher{};
  // Once the input has ended or a stop is requested, how long to go on with no acknowledgement.
  std::chrono::duration<double> patience{5};
  // Hears of bad lines, each with its number, and of a recorder that is away.
  std::function<void(std::string_view)> warn{};
};

struct FollowCounts {
  std::uint64_t events = 0;  // All are durable, whether this run or an earlier one stored them.
  std::uint64_t bad_lines = 0;
};

// Sends a trace's lines to a recorder as they are written, until a pipe closes or `should_stop` says so, and
// then until all are durable. Throws if the input cannot be read, a batch is refused, or patience runs out.
FollowCounts follow_trace(const FollowOptions& options, const std::function<bool()>& should_stop);

}  // namespace hindsight
