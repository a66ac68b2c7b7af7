#pragma once

#include <hindsight/test_kit/match.hpp>

namespace hindsight::test_kit {

// Throws Error, with the field's name, if a number of the scenario is out of range.
void check_numbers(const Scenario& scenario);

}  // namespace hindsight::test_kit
