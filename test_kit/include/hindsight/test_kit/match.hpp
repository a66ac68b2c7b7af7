#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <hindsight/prediction.hpp>
#include <hindsight/test_kit/checks.hpp>
#include <hindsight/test_kit/network.hpp>
#include <hindsight/test_kit/random.hpp>
#include <hindsight/test_kit/report.hpp>

namespace hindsight::test_kit {

class Match;

// Encoded packets that one side has handed to the network, whether or not they arrived.
struct Traffic {
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
  std::size_t largest_packet = 0;
};

// One client of a match, and its connection. It lives as long as the match.
class Player {
 public:
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  virtual std::size_t index() const = 0;
  // Its source's name: "alice", "bob" and so on.
  virtual const std::string& name() const = 0;
  virtual prediction::ClientId id() const = 0;
  virtual prediction::Client& client() = 0;
  // The first actor that the client controls. None until that has arrived, and while the client is cut off.
  virtual prediction::ActorId actor() const = 0;
  virtual Random& random() = 0;

  virtual const Traffic& to_server() const = 0;
  virtual const Traffic& from_server() const = 0;
  virtual bool is_connected() const = 0;
  // Cuts the client off for that long, or until the match settles. Both sides know at once.
  virtual void disconnect(double seconds) = 0;

 protected:
  Player() = default;
  ~Player() = default;
};

// How a game is played in a test. Each function is optional. Times are in simulated seconds.
struct Scenario {
  std::size_t players = 2;
  double seconds = 10;  // How long play() plays.
  Network network{};
  Checks checks{};

  // Called before the sides exist, so the match is only for their hooks to keep. Leave the sink null.
  std::function<prediction::Settings(Match& match)> server_settings{};
  std::function<prediction::Settings(Match& match, std::size_t player)> client_settings{};
  // Called once all have connected, to spawn actors and grant abilities.
  std::function<void(Match& match)> set_up{};
  // Called in each frame of play, after that side's tick.
  std::function<void(Match& match)> server_step{};
  std::function<void(Player& player)> client_step{};
  // Called when play ends, to stop what would never stop by itself, such as a passive ability.
  std::function<void(Match& match)> wind_down{};

  double frames_per_second = 60;
  double settle_within = 60;
};

// A server and its clients over a simulated network, with every event recorded. The same rulebook, scenario
// and seed always give the same events. One thread at a time may use it.
class Match {
 public:
  // The rulebook must outlive it.
  Match(const prediction::Rulebook& rules, Scenario scenario, std::uint64_t seed = 1);
  Match(const Match&) = delete;
  Match& operator=(const Match&) = delete;
  ~Match();

  // Plays until Scenario::seconds, and finishes.
  Report play();

  // Plays one frame, or the nearest whole number of them. The scenario's functions must not call these.
  void step();
  void run_for(double seconds);
  // Ends play, lets the match settle, has every side observe every actor under the sync label "end", and
  // judges it all. Afterwards the match can only be read.
  Report finish();

  double now() const;
  prediction::Server& server();
  // The server's own, apart from the network's and each player's.
  Random& random();
  std::size_t players() const;
  Player& player(std::size_t index);
  // Every event so far, as a trace that the `hindsight` program reads.
  std::string trace() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hindsight::test_kit
