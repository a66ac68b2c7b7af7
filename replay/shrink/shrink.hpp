#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "replay/match.hpp"
#include "replay/verify/finding.hpp"
#include "replay/verify/verify_options.hpp"

namespace hindsight::replay {

struct Shrunk {
  Finding finding;  // As the whole match has it.
  std::string trace;
  std::uint64_t events = 0;
  std::uint64_t original_events = 0;
};

struct ShrinkTarget {
  const RuleInfo* rule = nullptr;
  std::optional<std::string> source{};
  std::optional<Key> key{};
};

// Shrinks the first finding that fits, in the first match that has one. Throws Error, with the rules that did
// fire, if there is none.
Shrunk shrink(const MatchSet& matches, const ShrinkTarget& target, const VerifyOptions& options = {});

// The smallest trace that it can find in which `finding`, one of the match's under `options`, is still found
// with the same message, and no error that the match does not have. Every event in it is one of the match's,
// with a new seq. The match is held in memory meanwhile.
Shrunk shrink(const Match& match, const Finding& finding, const VerifyOptions& options = {});

}  // namespace hindsight::replay
