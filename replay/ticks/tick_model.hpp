#pragma once

#include "replay/check/model.hpp"

namespace hindsight::replay {

// Judges prediction by re-simulation. docs/verifying.md describes it.
std::unique_ptr<Model> make_tick_model(CheckedMatch& match);
void list_tick_rules(std::vector<const RuleInfo*>& infos);

// Whether it is an event of that model: a step, a confirmation, or a cue that names its step.
inline bool is_about_ticks(const EventBody& body) {
  if (const auto* cue = std::get_if<event::CuePlayed>(&body)) return cue->timeline || cue->tick;
  return std::holds_alternative<event::TickSimulated>(body) ||
         std::holds_alternative<event::TickConfirmed>(body);
}

}  // namespace hindsight::replay
