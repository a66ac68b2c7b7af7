#pragma once

#include <utility>

#include "services/game/rules/kit.hpp"

// The faulty parts. bugs.cpp names and describes them.

namespace hindsight::game::faults {

// Keeps an ability's definition, and swaps its code.
inline void rewrite(Rules& rules, hp::AbilityId id, hp::Step run) {
  hp::Ability ability = *rules.book.find(id);
  ability.run = std::move(run);
  rules.book.ability(std::move(ability));
}

// In undo_faults.cpp.
void forgotten_undo(Kit& kit);
void undo_on_a_timer(Kit& kit);
void undo_twice(Kit& kit);
void undo_oldest_first(Kit& kit);
void unbound_child(Kit& kit);
void predict_from_a_timer(Kit& kit);
void predict_after_catch_up(Kit& kit);

// In state_faults.cpp.
void listen_too_late(Kit& kit);
void never_consume(Kit& kit);
void base_on_display(Kit& kit);

// In side_faults.cpp.
void server_side_bonus(Kit& kit);
void end_after_aiming(Kit& kit);
void forgotten_sync(Kit& kit);
void hidden_block(Kit& kit);
void blocking_roar(Kit& kit);
void check_after_confirm(Kit& kit);
void numbered_clients(Kit& kit);

// In link_faults.cpp.
void late_state(Kit& kit);
void lost_ends(Kit& kit);
void macro(Kit& kit);
void resent_verdicts(Kit& kit);
void sorted_inbox(Kit& kit);
void deferred_verdicts(Kit& kit);
void any_reply_is_yes(Kit& kit);
void cumulative_acks(Kit& kit);
void whole_numbers(Kit& kit);

}  // namespace hindsight::game::faults
