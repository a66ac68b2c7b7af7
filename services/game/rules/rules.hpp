#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include <hindsight/prediction.hpp>

namespace hindsight::game {

namespace hp = prediction;

// Stands in for a renderer, and counts what the player would have seen.
struct Screen {
  std::uint64_t animations = 0;
  std::uint64_t animations_undone = 0;
  std::uint64_t cues = 0;
  std::uint64_t others_animations = 0;
  std::uint64_t status_icons = 0;
  std::map<std::pair<hp::ActorId, hp::AttributeId>, double> bars;
};

// The arena's definitions: heroes against an ogre. Each side builds its own, in the same order.
struct Rules {
  Rules();
  // The abilities' code refers to this object.
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;

  // Plays an animation under the key in scope, and stops it if the runtime says so.
  void animate(hp::Activation self, hp::ActionId action, hp::Site site = hp::Site::here());

  hp::Rulebook book;
  Screen screen;

  hp::TagId stunned = book.tag("state.stunned");
  hp::TagId roaring = book.tag("state.roaring");
  hp::TagId in_air = book.tag("state.airborne");
  hp::TagId enraged = book.tag("state.enraged");
  // A tag matches those below it, so this covers the next.
  hp::TagId ailment = book.tag("ailment");
  hp::TagId slow = book.tag("ailment.slow");
  hp::TagId recovering = book.tag("state.recovering");
  hp::TagId unseen = book.tag("state.unseen");
  hp::TagId channel = book.tag("ability.channel");
  hp::TagId hurt = book.tag("event.hurt");

  hp::AttributeId health = book.attribute({.name = "health", .initial = 500, .max = 500});
  hp::AttributeId mana = book.attribute({.name = "mana", .initial = 100, .max = 100});
  hp::AttributeId speed = book.attribute({.name = "speed", .initial = 5.5});
  hp::AttributeId armor = book.attribute({.name = "armor", .initial = 10});
  hp::AttributeId rage = book.attribute({.name = "rage", .max = 100});
  hp::AttributeId barrier = book.attribute({.name = "barrier", .max = 30});
  hp::AttributeId cooldown_reduction =
      book.attribute({.name = "cooldown_reduction", .initial = 0.2, .max = 0.5});

  hp::ActionId dash_trail = book.action({.name = "dash_trail", .duration = 0.6});
  hp::ActionId leap_arc = book.action({.name = "leap_arc", .duration = 0.6});
  hp::ActionId wave = book.action({.name = "wave", .duration = 0.5});
  hp::ActionId scorch = book.action({.name = "scorch", .duration = 0.8, .survives_cancel = true});
  hp::ActionId chant = book.action({.name = "chant", .duration = 0.6});
  hp::ActionId ogre_stamp = book.action({.name = "ogre_stamp", .duration = 0.4});
  // A stand-in for the server's projectile, so it goes whatever the answer.
  hp::ActionId bolt_ghost = book.action({.name = "bolt_ghost", .undo_on = UndoOn::resolve});

  // The game's own kind of target: how hard a slam lands, as one byte from 1 to 3.
  hp::TargetKindId force = book.target_kind(
      {"force", [](std::string_view bytes) { return bytes.size() == 1 && bytes[0] >= 1 && bytes[0] <= 3; }});

  // In effects.cpp.
  hp::EffectId regeneration{}, veteran{}, haste{}, bolt_flash{}, wound{}, shielded{}, airborne{}, roared{};
  hp::EffectId venom{}, slowed{}, ward{}, exertion{}, stun{}, mana_burn{}, jab_swing{}, calm{}, taunting{};
  hp::EffectId momentum{}, smoke{}, rooted{}, bulwark{};

  // In abilities.cpp.
  hp::AbilityId dash{}, bolt{}, shield{}, slam{}, leap{}, roar{}, poison{}, emote{}, cleanse{}, jab{}, mend{},
      riposte{}, stomp{};
};

void define_effects(Rules& rules);
void define_abilities(Rules& rules);
// The hooks that belong to the rules. Each side adds those of its own bots.
hp::Hooks screen_hooks(Rules& rules);
hp::Hooks server_hooks(Rules& rules, hp::Server& server);

// The steps that a planted bug keeps while it replaces the rest of an ability.
void land_bolt(Rules& rules, hp::Activation self, const hp::SlotValue& aim);
void land_slam(Rules& rules, hp::Activation self, const hp::SlotValue& aim);
hp::SlotValue aim_slam(const Rules& rules, const hp::Peer& peer);

// The server spawns it first.
inline constexpr hp::ActorId kOgre{1};

}  // namespace hindsight::game
