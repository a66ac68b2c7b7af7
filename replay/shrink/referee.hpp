#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "replay/check/finding.hpp"
#include "replay/check/verify_options.hpp"
#include "replay/shrink/pieces.hpp"

namespace hindsight::replay {

// Places in CutMatch::events, in rising order.
using KeptEvents = std::vector<std::uint32_t>;

// Calls visit(cut, event) for each kept event, renumbered. A gap that the match had stays a gap, since
// closing it would switch on rules that the source cannot answer to.
template <class Visit>
void for_each_renumbered(const CutMatch& match, const KeptEvents& kept, Visit visit) {
  const CutEvent* previous = nullptr;
  Seq count = 0;
  for (const std::uint32_t place : kept) {
    const CutEvent& cut = match.events[place];
    if (previous == nullptr || previous->source != cut.source) count = 0;
    previous = &cut;
    Event event = cut.event;
    event.seq = ++count + cut.missing_before;
    visit(cut, event);
  }
}

// Says whether the events that are kept still show a finding, and no new error. Its arguments must outlive
// it.
class Referee {
 public:
  // Throws Error unless `everything` shows the finding.
  Referee(const Match& match, const CutMatch& cut, const KeptEvents& everything, const Finding& target,
          const VerifyOptions& options);

  bool accepts(const KeptEvents& kept);
  // From here on the finding's message must stay the same, but the state that it shows need not.
  void overlook_state() { minds_state_ = false; }
  // Where a great many pieces are all needed, a search would take quadratic time unless it stopped here.
  bool is_tired() const { return replayed_ > 20'000'000 + 30 * cut_->events.size(); }

 private:
  using Identity = std::tuple<const RuleInfo*, Severity, std::string, Seq, std::string>;

  static Identity identity_of(const Finding& finding);
  // Only the first wrong tick is reported, so taking ticks out may bring a later one of its kind to light.
  static Identity kind_of(const Finding& finding);
  // Hands out findings with the seq that their event has in the whole match.
  void replay(const KeptEvents& kept, const std::function<void(const Finding&)>& on_finding);

  const Match* match_;
  const CutMatch* cut_;
  const Finding* target_;
  VerifyOptions options_;
  std::set<Identity> known_;  // As kind_of().
  bool minds_state_ = true;
  std::uint64_t replayed_ = 0;
};

}  // namespace hindsight::replay
