#pragma once

#include "replay/keys/rules/abilities.hpp"
#include "replay/keys/rules/divergence.hpp"
#include "replay/keys/rules/effects.hpp"
#include "replay/keys/rules/keys.hpp"
#include "replay/keys/rules/missing_rollbacks.hpp"
#include "replay/keys/rules/recording.hpp"
#include "replay/keys/rules/silent_misprediction.hpp"
#include "replay/keys/rules/target_data.hpp"
#include "replay/keys/rules/timeouts.hpp"
#include "replay/keys/rules/verdict_mismatch.hpp"
#include "replay/keys/rules/verdicts.hpp"
#include "replay/keys/rules/wrong_rollbacks.hpp"

namespace hindsight::replay::rules {

using SourceRules = Joined<VerdictRules, MissingRollbackRules, WrongRollbackRules, KeyRules, TimeoutRules,
                           EffectRules, AbilityRules, TargetDataRules, RecordingRules>;

using MatchRules = List<VerdictMismatch, SilentMisprediction, Divergence>;

}  // namespace hindsight::replay::rules
