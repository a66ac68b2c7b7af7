#include "replay/shrink/referee.hpp"

#include <algorithm>
#include <map>

#include "base/error/error.hpp"
#include "replay/verify/match_verifier.hpp"

namespace hindsight::replay {

Referee::Referee(const Match& match, const CutMatch& cut, const KeptEvents& everything, const Finding& target,
                 const VerifyOptions& options)
    : match_(&match), cut_(&cut), target_(&target), options_(options) {
  // The sources are replayed one after another, and the match is in memory anyway.
  options_.tick_window = everything.size();
  // A tick's state either follows from the evidence, or says how long a replay was, which would keep all of
  // it.
  minds_state_ = target.subject.kind != kTickSubject;
  bool shown = false;
  replay(everything, [&](const Finding& finding) {
    known_.insert(kind_of(finding));
    shown |= identity_of(finding) == identity_of(target);
  });
  if (!shown) throw Error("the match does not show the finding to shrink");
}

Referee::Identity Referee::identity_of(const Finding& finding) {
  return {finding.rule, finding.severity, finding.source, finding.seq, finding.message};
}

Referee::Identity Referee::kind_of(const Finding& finding) {
  if (finding.subject.kind != kTickSubject) return identity_of(finding);
  return {finding.rule, finding.severity, finding.source, 0, finding.subject.timeline};
}

bool Referee::accepts(const KeptEvents& kept) {
  bool shown = false;
  bool new_error = false;
  replay(kept, [&](const Finding& finding) {
    new_error |= finding.severity == Severity::error && !known_.contains(kind_of(finding));
    shown |=
        identity_of(finding) == identity_of(*target_) && (!minds_state_ || finding.state == target_->state);
  });
  return shown && !new_error;
}

void Referee::replay(const KeptEvents& kept, const std::function<void(const Finding&)>& on_finding) {
  replayed_ += kept.size();
  std::map<std::string_view, std::vector<std::pair<Seq, Seq>>> renumbering;
  MatchVerifier verifier({}, options_, [&](Finding finding) {
    const auto& seqs = renumbering.at(finding.source);
    finding.seq = std::lower_bound(seqs.begin(), seqs.end(), std::pair(finding.seq, Seq{0}))->second;
    on_finding(finding);
  });
  for (const std::uint32_t place : kept) verifier.add_source(match_->sources()[cut_->events[place].source]);
  verifier.seal();
  Name name;
  MatchVerifier::Place source = 0;
  std::vector<std::pair<Seq, Seq>>* seqs = nullptr;
  for_each_renumbered(*cut_, kept, [&](const CutEvent& cut, const Event& event) {
    if (seqs == nullptr || name != match_->sources()[cut.source]) {
      name = match_->sources()[cut.source];
      source = verifier.add_source(name);
      seqs = &renumbering[name.text()];
    }
    seqs->emplace_back(event.seq, cut.event.seq);
    verifier.feed(source, event);
  });
  verifier.finish();
}

}  // namespace hindsight::replay
