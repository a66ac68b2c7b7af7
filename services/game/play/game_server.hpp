#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "services/game/play/game_message.hpp"
#include "services/game/play/ogre_bot.hpp"
#include "services/game/rules/kit.hpp"

namespace hindsight::game {

inline constexpr int kMaxClients = 64;
inline constexpr std::size_t kMaxPlayerNameBytes = 100;
inline constexpr double kFrameSeconds = 1.0 / 60;

struct ServerPlan {
  std::uint64_t seed = 1;
  int clients = 2;
  double seconds = 20;  // Of play, from when the last client joins.
  std::string bug{};
};

struct MatchResult {
  // Everything in flight came to rest in time, and the sides compared their state.
  bool settled = false;
  // Every client that compared found the server's state equal to its own.
  bool agreed = false;
  // Packets that the runtime dropped. A correct client causes none.
  std::uint64_t dropped = 0;
};

struct Addressed {
  std::string address;
  Datagram datagram;
};

// One match on the server, with no transport or clock of its own. It waits for its clients, plays, lets
// everything settle, and has the clients compare their state with its own.
class GameServer {
 public:
  // The sink may be null. Throws Error for a bug that does not exist.
  GameServer(ServerPlan plan, EventSink* sink);

  // Each frame: tick, receive what has come, take what is to be sent.
  void tick(double now);
  // Safe on any bytes from any address. Returns whether they were a message that made sense.
  bool receive(std::string_view address, std::string_view bytes);
  std::vector<Addressed> take_outgoing();

  // The connection broke. The player may join again, and the match waits for that before it settles.
  void lose(std::string_view address);
  // The player is not coming back.
  void give_up_on(std::string_view address);
  // Ends the match where it stands.
  void abort(std::string_view reason);

  bool is_player(std::string_view address) const;
  bool is_playing() const { return phase_ == Phase::playing; }
  bool is_over() const { return phase_ == Phase::over; }
  const MatchResult& result() const { return result_; }

 private:
  enum class Phase : std::uint8_t { waiting, playing, settling, comparing, over };
  enum class Presence : std::uint8_t { busy, idle, compared, lost, gone };

  struct Player {
    std::string name;
    std::string address{};  // Empty while it is away.
    hp::ClientId id{};
    hp::ActorId hero{};
    Presence presence = Presence::busy;
  };

  hp::Settings settings(EventSink* sink);
  Player* find_player(std::string_view address);
  bool join(std::string_view address, const std::string& name);
  void spawn_hero(Player& player, std::size_t number);
  bool play(Player& player, std::string_view packet);
  void remove(Player& player, Presence why);
  void advance_phase();
  void enter(Phase phase, const GameMessage& announcement);
  bool everyone_is(Presence presence) const;
  bool is_at_rest() const;
  void send(std::string_view address, const GameMessage& message);
  void queue_packets();

  ServerPlan plan_;
  Kit kit_;
  OgreBot ogre_;
  hp::Server server_;
  std::vector<Player> players_;
  std::vector<Addressed> outgoing_;
  std::vector<hp::Packet> packets_;
  Phase phase_ = Phase::waiting;
  double phase_began_at_ = 0;
  double observe_at_ = 0;
  MatchResult result_;
};

}  // namespace hindsight::game
