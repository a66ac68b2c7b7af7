#pragma once

#include <map>
#include <memory>

#include "replay/check/model.hpp"
#include "replay/summary/statistics.hpp"
#include "replay/triage/significance.hpp"

namespace hindsight::replay {

// What became of one client's requests for one ability.
struct Requests {
  Share refused;         // Of the verdicts that servers gave.
  Share rejected;        // Of those that the client received.
  Latencies to_verdict;  // On the client's clock, to the millisecond.
};

// By client and ability.
using MatchRequests = std::map<std::pair<std::string, std::string>, Requests>;

// A model that judges nothing, and adds to `requests` when the match is finished. It leaves out a source that
// may show only one kind of verdict, such as a log of refusals.
std::unique_ptr<Model> make_verdict_counter(MatchRequests& requests);

}  // namespace hindsight::replay
