#include "services/game/play/ogre_bot.hpp"

#include <utility>

namespace hindsight::game {

void OgreBot::play(hp::Server& server, double elapsed) {
  if (elapsed < next_move_at_ || heroes_.empty()) return;
  next_move_at_ = elapsed + random_.between(0.8, 2.4) / static_cast<double>(heroes_.size());

  if (disarmed_ != hp::ActorId::none) server.grant(std::exchange(disarmed_, hp::ActorId::none), rules_.bolt);
  if (random_.chance(0.2)) server.set_tag(kOgre, rules_.enraged, !server.has_tag(kOgre, rules_.enraged));
  if (random_.chance(0.15)) {
    disarmed_ = pick_hero();
    server.revoke(disarmed_, rules_.bolt);
  } else {
    stomp(server, pick_hero());
  }
}

void OgreBot::hear_roar(hp::Server& server, hp::ActorId hero) {
  if (have_roared_.insert(hero).second || random_.chance(0.5)) stomp(server, hero);
}

void OgreBot::stomp(hp::Server& server, hp::ActorId hero) {
  victim_ = hero;
  server.activate(kOgre, rules_.stomp);
}

}  // namespace hindsight::game
