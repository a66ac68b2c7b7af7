#pragma once

#include "replay/rules/abilities.hpp"
#include "replay/rules/divergence.hpp"
#include "replay/rules/effects.hpp"
#include "replay/rules/keys.hpp"
#include "replay/rules/missing_rollbacks.hpp"
#include "replay/rules/recording.hpp"
#include "replay/rules/silent_misprediction.hpp"
#include "replay/rules/target_data.hpp"
#include "replay/rules/timeouts.hpp"
#include "replay/rules/verdict_mismatch.hpp"
#include "replay/rules/verdicts.hpp"
#include "replay/rules/wrong_rollbacks.hpp"

namespace hindsight::replay::rules {

using SourceRules = Joined<VerdictRules, MissingRollbackRules, WrongRollbackRules, KeyRules, TimeoutRules,
                           EffectRules, AbilityRules, TargetDataRules, RecordingRules>;

using MatchRules = List<VerdictMismatch, SilentMisprediction, Divergence>;

}  // namespace hindsight::replay::rules
