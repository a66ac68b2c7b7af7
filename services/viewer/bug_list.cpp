#include "services/viewer/bug_list.hpp"

#include <algorithm>

namespace hindsight::viewer {

BugList list_bugs(const Catalog::Listing& listing) {
  BugList list;
  replay::BugTally tally;
  for (const auto& match : listing.matches) {
    const auto checked = match->last_checked();
    if (!checked || checked->bugs.empty()) continue;
    tally.add(*match->read(), checked->summary, checked->to_tally);
    for (const replay::Bug& bug : checked->bugs)
      list.examples[bug.fingerprint].push_back({match->name(), bug.example.id(), bug.count});
  }
  list.bugs = tally.take();
  for (const replay::Bug& bug : list.bugs) {
    std::vector<BugList::Example>& examples = list.examples[bug.fingerprint];
    const auto best = std::ranges::find(examples, bug.example.match, &BugList::Example::match);
    std::rotate(examples.begin(), best, best + 1);
  }
  return list;
}

}  // namespace hindsight::viewer
