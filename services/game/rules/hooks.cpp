// How the runtime reaches the game: what the screen shows, and what the server adds to every hit.

#include <algorithm>

#include "services/game/rules/rules.hpp"

namespace hindsight::game {

hp::Hooks screen_hooks(Rules& rules) {
  Screen& screen = rules.screen;
  return {
      .on_cue = [&screen](const hp::PlayedCue&) { ++screen.cues; },
      .on_attribute = [&screen](hp::ActorId actor, hp::AttributeId attribute, double,
                                double after) { screen.bars[{actor, attribute}] = after; },
      .on_tag = [&screen](hp::ActorId, hp::TagId, bool present) { screen.status_icons += present ? 1 : 0; },
      .on_activity =
          [&screen](hp::ActorId, const hp::Activity& activity, bool going) {
            if (going && activity.action != hp::ActionId::none) ++screen.others_animations;
          }};
}

hp::Hooks server_hooks(Rules& rules, hp::Server& server) {
  hp::Hooks hooks{.on_attribute = screen_hooks(rules).on_attribute};
  // A barrier takes damage before health does.
  hooks.before_execute = [&](hp::Execution& hit) {
    if (!rules.book.find(hit.effect)->damage) return;
    double& change = hit.changes.front().value;
    const double absorbed = std::min(-change, server.value(hit.target, rules.barrier));
    change += absorbed;
    hit.magnitude = -change;
    if (absorbed > 0) hit.changes.push_back({rules.barrier, Op::add, -absorbed});
  };
  hooks.after_execute = [&](const hp::Execution& hit) {
    if (rules.book.find(hit.effect)->damage)
      server.send_event(hit.target, {rules.hurt, hit.instigator, hit.magnitude});
  };
  hooks.can_see = [&](hp::ClientId, hp::ActorId actor) { return !server.has_tag(actor, rules.unseen); };
  return hooks;
}

}  // namespace hindsight::game
