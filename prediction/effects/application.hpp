#pragma once

#include "prediction/effects/world.hpp"

// Works out what one application of an effect comes to, in the same way on both sides.

namespace hindsight::prediction::detail {

struct Application {
  EffectId effect = EffectId::none;
  const Values& values;
  // Those of the ability that applies it, if one does.
  AbilityId ability = AbilityId::none;
  ActorId actor = ActorId::none;
  int level = 1;
  // The caller gave a bare magnitude, which scales nothing else in an effect that adds.
  bool is_bare = false;
};

bool has_scaling(const Effect& effect);

// Fills in the effect's id, source, instigator and values, or returns why it cannot. The effect is defined.
Refusal evaluate(const Rulebook& rules, World& world, const Actor& target, const Application& application,
                 ActiveEffect& effect);

bool is_immune(const Rulebook& rules, const World& world, const Actor& target, const ActiveEffect& effect);

}  // namespace hindsight::prediction::detail
