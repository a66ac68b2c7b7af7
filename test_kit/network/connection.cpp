#include "test_kit/network/connection.hpp"

#include <array>

namespace hindsight::test_kit {

std::string player_name(std::size_t index) {
  static constexpr std::array kNames{"alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi"};
  return index < kNames.size() ? kNames[index] : "player" + std::to_string(index + 1);
}

Connection::Connection(const Network& network, const PlayerSeeds& seeds)
    : disconnect_every_(network.disconnect_every),
      random_(seeds.outages),
      up_(network, seeds.up),
      down_(network, seeds.down) {
  plan_next_outage(0);
}

void Connection::plan_next_outage(double now) {
  outage_at_ = disconnect_every_ > 0 ? now + random_.between(0, 2 * disconnect_every_) : kNever;
}

OutageNews Connection::follow_outages(double now, bool is_playing) {
  OutageNews news;
  if (connected_ && now >= outage_at_ && is_playing) {
    const double noticed_at = now + random_.between(0, 0.5);
    cut_until(noticed_at + random_.between(0, 0.5));
    noticed_at_ = noticed_at;
    news.client_lost_server = true;
  }
  if (noticed_at_ && (now >= *noticed_at_ || !is_playing)) {
    noticed_at_.reset();
    news.server_lost_client = true;
  }
  if (!connected_ && now >= restored_at_) {
    connected_ = news.restored = true;
    plan_next_outage(now);
  }
  return news;
}

void Connection::cut_until(double restored_at) {
  connected_ = false;
  up_.cut();
  down_.cut();
  noticed_at_.reset();
  restored_at_ = restored_at;
}

void Connection::heal() {
  up_.heal();
  down_.heal();
}

}  // namespace hindsight::test_kit
