#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include <hindsight/test_kit/checks.hpp>

namespace hindsight::test_kit {

using NameSet = std::set<std::string, std::less<>>;

// Unlike emplace, it allocates only for a name that is new.
inline void add_name(NameSet& names, std::string_view name) {
  if (!names.contains(name)) names.emplace(name);
}

// What one invariant asked of a match.
struct Questions {
  NameSet attributes;
  NameSet tags;
  NameSet effects;
  NameSet abilities;
  bool was_applied = false;  // To some actor that has every attribute which it read.
};

// What invariants asked of a match and what the match had. A misspelt name shows as the difference.
struct Coverage {
  std::vector<Questions> asked;  // For each invariant.
  NameSet actors;
  NameSet attributes;
  NameSet matched_tags;  // Those that some actor had, or had a tag below.
};

// Why the invariant proves nothing about the match, as words that follow its name. Empty if it does. A game
// need not use each tag, effect and ability in every match, so it is enough for those to be among `interned`.
std::string why_unchecked(const Invariant& invariant, const Questions& asked, const Coverage& coverage,
                          const Names& interned);

}  // namespace hindsight::test_kit
