#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <hindsight/event_sink.hpp>

// A small game that predicts by ticks, over a network that loses, repeats, delays and reorders. It shares no
// code with replay.
namespace hindsight::test {

enum class TickMistake : std::uint8_t {
  none,
  // In either form of the game.
  unsaved_cooldown,
  partial_load,
  short_replay,
  sound_in_replay,
  // With a server.
  no_replay,
  newest_input_only,
  stale_snapshot,
  stale_ack,
  clamped_input,
  // Between peers.
  confirmed_guess,
};

struct TickGame {
  std::uint64_t seed = 1;
  bool peers = false;
  std::size_t players = 2;
  std::uint64_t frames = 200;
  bool checksums = false;  // In place of whole states.
  TickMistake mistake = TickMistake::none;
};

// Gives the sink of a source: "player0", "player1" and so on, and "server".
using SinkOf = std::function<EventSink&(std::string_view source)>;

// Returns how many ticks were simulated again. The same game always writes the same events.
std::uint64_t play(const TickGame& game, const SinkOf& sink_of);

}  // namespace hindsight::test
