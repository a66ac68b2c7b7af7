#pragma once

#include <span>
#include <string>

// What people would use instead. Each call starts a new server, and times from the first message sent to the
// last one acknowledged.
namespace hindsight::comparison {

// Redis syncs once for each turn of its loop, in which it reads a little from each connection. So more
// connections make it faster, up to about this many.
inline constexpr std::size_t kRedisConnections = 16;

// A Redis stream with `appendfsync always`, fed by `redis-cli --pipe` from commands that were encoded ahead.
double seconds_into_redis(std::span<const std::string> messages, std::size_t connections);

// A JetStream stream in files, on one server, fed by asynchronous publishing.
double seconds_into_jetstream(std::span<const std::string> messages);

}  // namespace hindsight::comparison
