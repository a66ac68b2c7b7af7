#pragma once

#include "replay/keys/rules/abilities.hpp"
#include "replay/keys/rules/cues.hpp"
#include "replay/keys/rules/divergence.hpp"
#include "replay/keys/rules/effect_mismatch.hpp"
#include "replay/keys/rules/effects.hpp"
#include "replay/keys/rules/end_mismatch.hpp"
#include "replay/keys/rules/engine_warning.hpp"
#include "replay/keys/rules/flicker.hpp"
#include "replay/keys/rules/keys.hpp"
#include "replay/keys/rules/missing_rollbacks.hpp"
#include "replay/keys/rules/strangers.hpp"
#include "replay/keys/rules/target_data.hpp"
#include "replay/keys/rules/timeouts.hpp"
#include "replay/keys/rules/verdict_mismatch.hpp"
#include "replay/keys/rules/verdicts.hpp"
#include "replay/keys/rules/wrong_rollbacks.hpp"

namespace hindsight::replay::rules {

// Rules are shown an input in this order.
using SourceRules =
    RuleSet<Joined<VerdictRules, MissingRollbackRules, WrongRollbackRules, KeyRules, TimeoutRules,
                   EffectRules, CueRules, AbilityRules, TargetDataRules, List<Flicker, EngineWarning>>,
            fact::All>;

// Those of the match's rules that pair a client's keys with a server's.
using PairingRules = List<VerdictMismatch, EffectMismatch, EndMismatch, Unrequested>;

using MatchFacts = Joined<fact::All, List<ServerAct>>;
using MatchRules = RuleSet<Joined<PairingRules, List<Divergence, UnknownClient>>, MatchFacts>;

}  // namespace hindsight::replay::rules
