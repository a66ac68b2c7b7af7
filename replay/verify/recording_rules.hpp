#pragma once

#include "replay/check/model.hpp"

namespace hindsight::replay {

// The rules on a recording itself, which hold whatever the game predicts by.
std::unique_ptr<Model> make_recording_model(CheckedMatch& match);
void list_recording_rules(std::vector<const RuleInfo*>& infos);

}  // namespace hindsight::replay
