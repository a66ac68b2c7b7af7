#pragma once

#include <string>
#include <string_view>

#include <hindsight/prediction.hpp>

namespace hindsight::test_kit {

// The first thing on that side which is still going on: "dash is still running for hero on alice". Empty if
// there is none. An effect counts only if it is about to expire, since two sides may not agree on the moment.
std::string unrest_of(const prediction::Peer& peer, std::string_view source);

}  // namespace hindsight::test_kit
