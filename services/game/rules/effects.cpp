#include "services/game/rules/rules.hpp"

namespace hindsight::game {
namespace {

// The heroes' own doing, which their clients predict.
void define_hero_effects(Rules& r) {
  hp::Rulebook& book = r.book;
  r.haste = book.effect({.name = "haste", .duration = 0.3, .modifiers = {{r.speed, Op::multiply, 1.8}}});
  r.airborne = book.effect({.name = "airborne", .duration = 0.5, .tags = {r.in_air}});
  r.taunting = book.effect({.name = "taunting", .duration = 0.4, .modifiers = {{r.armor, Op::divide, 2}}});
  r.shielded = book.effect({.name = "shielded",
                            .duration = 0.9,
                            .modifiers = {{r.armor, Op::add, 20}},
                            .tags = {book.tag("state.shielded")},
                            .cues = {book.cue("glow")}});
  r.momentum = book.effect({.name = "momentum",
                            .duration = 1.5,
                            .modifiers = {{r.speed, Op::add, 0.25}},
                            .stacking = {.limit = 3, .refresh = true}});
  r.rooted = book.effect({.name = "rooted",
                          .duration = hp::kForever,
                          .modifiers = {{r.speed, Op::multiply, 0.2}},
                          .ends_with_ability = true});
  r.ward = book.effect({.name = "ward", .duration = 1, .immune_to = {r.ailment}});
  r.smoke = book.effect({.name = "smoke", .duration = 0.6, .tags = {r.unseen}});

  // With no duration an effect is instant.
  r.bolt_flash = book.effect({.name = "bolt_flash", .cues = {book.cue("muzzle")}});
  r.jab_swing =
      book.effect({.name = "jab_swing", .modifiers = {{r.rage, Op::add, 1}}, .cues = {book.cue("whoosh")}});
  r.exertion = book.effect({.name = "exertion", .modifiers = {{r.mana, Op::add, -30}}});
  r.bulwark = book.effect({.name = "bulwark", .modifiers = {{r.barrier, Op::add, 2, {.per_level = 1}}}});
}

// What only the server applies.
void define_server_effects(Rules& r) {
  hp::Rulebook& book = r.book;
  r.veteran = book.effect(
      {.name = "veteran", .duration = hp::kForever, .modifiers = {{r.armor, Op::multiply, 1.25}}});
  r.regeneration = book.effect({.name = "regeneration",
                                .duration = hp::kForever,
                                .period = 0.5,
                                .modifiers = {{r.mana, Op::add, 9}, {r.health, Op::add, 8}},
                                .tags = {r.recovering}});
  r.wound = book.effect({.name = "wound",
                         .damage = true,
                         .modifiers = {{r.health, Op::add, -12, {.attribute = r.rage, .per_point = -0.1}}},
                         .cues = {book.cue("impact")}});
  r.venom = book.effect({.name = "venom",
                         .duration = 0.9,
                         .period = 0.3,
                         .damage = true,
                         .modifiers = {{r.health, Op::add, -3}},
                         .tags = {book.tag("ailment.poison")},
                         .cues = {book.cue("bubbles")}});
  r.slowed = book.effect(
      {.name = "slowed", .duration = 1.2, .modifiers = {{r.speed, Op::multiply, 0.5}}, .tags = {r.slow}});
  r.stun = book.effect({.name = "stun",
                        .duration = 0.35,
                        .modifiers = {{r.speed, Op::override, 0}},
                        .tags = {r.stunned},
                        .cues = {book.cue("stars")}});
  r.roared =
      book.effect({.name = "roaring", .duration = 0.4, .tags = {r.roaring}, .cues = {book.cue("echo")}});
  r.mana_burn = book.effect({.name = "mana_burn", .modifiers = {{r.mana, Op::multiply, 0.5}}});
  r.calm = book.effect({.name = "calm", .modifiers = {{r.rage, Op::override, 0}}});
}

}  // namespace

void define_effects(Rules& rules) {
  define_hero_effects(rules);
  define_server_effects(rules);
}

}  // namespace hindsight::game
