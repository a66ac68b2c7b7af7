#pragma once

#include "replay/ticks/rules/agreement.hpp"
#include "replay/ticks/rules/order.hpp"
#include "replay/ticks/rules/replayed_cue.hpp"
#include "replay/ticks/rules/rollbacks.hpp"

namespace hindsight::replay::ticks {

using Facts = List<Step, Confirmation, fact::FrameEnded, Compared>;

using TrackRules = RuleSet<Joined<List<Nondeterminism>, RollbackRules, OrderRules>, Facts>;
using PairRules = RuleSet<List<Nondeterminism, InputMismatch, Desync>, Facts>;

}  // namespace hindsight::replay::ticks
