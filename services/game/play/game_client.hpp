#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "services/game/play/game_message.hpp"
#include "services/game/play/player_bot.hpp"
#include "services/game/rules/kit.hpp"

namespace hindsight::game {

struct ClientPlan {
  std::string name = "alice";  // Its source's.
  std::uint64_t seed = 1;
  int mash = 0;  // Extra jabs in every frame, to have many keys in flight.
  std::string bug{};
};

struct ClientResult {
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  Screen screen{};
  bool joined = false;
  // Whether its state was the server's at the end, if they came to compare.
  std::optional<bool> agreed{};
  // Why the server sent it away, if not because the match was over.
  std::string dismissal{};
};

// One player in a match, with no transport or clock of its own.
class GameClient {
 public:
  // It asks to join at once. The sink may be null. Throws Error for a bug that does not exist.
  GameClient(const ClientPlan& plan, EventSink* sink);

  // Each frame: receive what has come, tick, take what is to be sent.
  // Safe on any bytes. Returns whether they were a message that made sense.
  bool receive(std::string_view bytes);
  void tick(double now);
  std::vector<Datagram> take_outgoing();

  // The connection broke.
  void lose_server();
  // On a new connection.
  void join();

  bool is_over() const { return phase_ == Phase::over; }
  ClientResult result() const;

 private:
  enum class Phase : std::uint8_t { joining, waiting, playing, stopping, idle, over };

  hp::Settings settings(EventSink* sink);
  hp::ActorId find_hero() const;
  void act();
  void send(const GameMessage& message);
  void queue_packets();

  std::string name_;
  Kit kit_;
  PlayerBot bot_;
  hp::Client client_;
  std::vector<hp::Packet> arrived_;
  std::vector<hp::Packet> packets_;
  std::vector<Datagram> outgoing_;
  // Both wait for the frame's packets to be handled.
  std::optional<std::vector<double>> servers_state_;
  bool dismissed_ = false;
  Phase phase_ = Phase::joining;
  hp::ActorId hero_ = hp::ActorId::none;
  double observe_at_ = 0;
  ClientResult result_;
};

}  // namespace hindsight::game
