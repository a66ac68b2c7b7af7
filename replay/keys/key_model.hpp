#pragma once

#include "replay/check/model.hpp"

namespace hindsight::replay {

// Prediction by keys and undo: the fold of model/, judged by rules/.
std::unique_ptr<Model> make_key_model(CheckedMatch& match);
void list_key_rules(std::vector<const RuleInfo*>& infos);

}  // namespace hindsight::replay
