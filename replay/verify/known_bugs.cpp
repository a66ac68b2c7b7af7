#include "replay/verify/known_bugs.hpp"

#include <algorithm>
#include <iterator>

namespace hindsight::replay {

bool KnownBugs::count(const Finding& finding) {
  const Fingerprint fingerprint = finding.fingerprint();
  if (!baseline_->contains(fingerprint)) return false;
  seen_.insert(fingerprint);
  ++findings_;
  return true;
}

void KnownBugs::add(const KnownBugs& other) {
  seen_.insert(other.seen_.begin(), other.seen_.end());
  findings_ += other.findings_;
}

std::vector<Fingerprint> KnownBugs::unseen() const {
  std::vector<Fingerprint> unseen;
  std::ranges::set_difference(*baseline_, seen_, std::back_inserter(unseen));
  return unseen;
}

}  // namespace hindsight::replay
