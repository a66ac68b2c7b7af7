#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "test_kit/network/link.hpp"

namespace hindsight::test_kit {

// The name of a simulated match's client: "alice", "bob" and so on.
std::string player_name(std::size_t index);

// One seed for each thing that is random about a player, so that none disturbs another.
struct PlayerSeeds {
  explicit PlayerSeeds(Random& seeds)
      : outages(seeds.seed()), player(seeds.seed()), up(seeds.seed()), down(seeds.seed()) {}

  std::uint64_t outages;
  std::uint64_t player;
  std::uint64_t up;
  std::uint64_t down;
};

// What the two ends of a connection learn in one frame, in this order.
struct OutageNews {
  bool client_lost_server = false;
  bool server_lost_client = false;
  bool restored = false;
};

// The network between one client and the server: a link up to the server, one down from it, and the outages
// that cut both. What is sent during an outage is lost.
class Connection {
 public:
  Connection(const Network& network, const PlayerSeeds& seeds);

  // Call it once a frame. The client knows at once that it is cut off, and the server only later. Once play
  // is over no outage begins, and the server knows at once.
  OutageNews follow_outages(double now, bool is_playing);
  // Begins an outage that both ends know of already, or changes when the present one ends.
  void cut_until(double restored_at);
  // From now on both links are perfect.
  void heal();

  void send_up(double now, Datagram datagram) {
    if (connected_) up_.send(now, std::move(datagram));
  }
  void send_down(double now, Datagram datagram) {
    if (connected_) down_.send(now, std::move(datagram));
  }
  std::optional<std::string> receive_up(double now) { return up_.receive(now); }
  std::optional<std::string> receive_down(double now) { return down_.receive(now); }

  bool is_connected() const { return connected_; }
  bool is_up_empty() const { return up_.is_empty(); }
  bool is_down_empty() const { return down_.is_empty(); }

 private:
  void plan_next_outage(double now);

  double disconnect_every_;
  Random random_;
  Link up_;
  Link down_;
  bool connected_ = true;
  double outage_at_ = 0;
  std::optional<double> noticed_at_;  // Empty unless the server has yet to learn of an outage.
  double restored_at_ = 0;
};

}  // namespace hindsight::test_kit
