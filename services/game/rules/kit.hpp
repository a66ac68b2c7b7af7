#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "services/game/rules/rules.hpp"

namespace hindsight::game {

// The parts that one side of the game is put together from. A planted bug swaps one for a faulty one.
struct Kit {
  using Fault = void (*)(Kit& kit);

  // With no fault it is the correct game.
  explicit Kit(Fault fault = nullptr);

  // Records what the game shows of every actor.
  void observe(hp::Peer& peer, std::string_view sync = {}) const;
  // The same values, and every tag, as one list to compare with the other side's.
  std::vector<double> summarise(const hp::Peer& peer) const;

  Rules rules;
  // A client's link hands over each frame's packets through this.
  std::function<void(std::vector<hp::Packet>& arrived)> inbox = [](std::vector<hp::Packet>&) {};
  // And sends each frame's through this.
  std::function<void(std::vector<hp::Packet>& leaving)> outbox = [](std::vector<hp::Packet>&) {};
  // What the server calls a client in its events, given the name of that client's source.
  std::function<std::string(const std::string& source)> client_name = [](const std::string& source) {
    return source;
  };
  // What the display shows for an attribute.
  std::function<double(const hp::Peer& peer, hp::ActorId actor, hp::AttributeId attribute)> gauge =
      [this](const hp::Peer&, hp::ActorId actor, hp::AttributeId attribute) {
        return rules.screen.bars[{actor, attribute}];
      };
};

// It fits a datagram on any network, with room for the game's own framing.
inline constexpr std::size_t kPacketBytes = 1200;

// Both sides observe this often, in seconds.
inline constexpr double kObserveEvery = 0.5;

}  // namespace hindsight::game
