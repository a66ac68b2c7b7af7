#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "replay/check/finding.hpp"
#include "replay/check/verify_options.hpp"
#include "replay/keys/model/key_clock.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

struct Shrunk {
  Finding finding;  // As the whole match has it.
  std::string trace;
  std::uint64_t events = 0;
  std::uint64_t original_events = 0;
};

// Each part that is given must hold. One of `rule` and `fingerprint` must be given.
struct ShrinkTarget {
  const RuleInfo* rule = nullptr;
  std::optional<std::string> source{};
  std::optional<Key> key{};
  std::optional<Fingerprint> fingerprint{};
};

// Shrinks the first finding that fits, in the first match that has one, or one of the next few if that is
// still long. Throws Error, with the rules that did fire, if there is none.
Shrunk shrink(const MatchSet& matches, const ShrinkTarget& target, const VerifyOptions& options = {});

// The smallest trace it can find that shows `finding` with the same message, and no error that the match does
// not have. Its events are the match's, with a new seq, except that a note may stand in for one that is cited
// only for its time, and that a profile which the options force is written into each source's start. The
// match is held in memory meanwhile.
Shrunk shrink(const Match& match, const Finding& finding, const VerifyOptions& options = {});

}  // namespace hindsight::replay
