#include "test_kit/verifier/coverage.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/terminal/first_few.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::test_kit {

std::string why_unchecked(const Invariant& invariant, const Questions& asked, const Coverage& coverage,
                          const Names& interned) {
  if (!invariant.actor.empty() && !coverage.actors.contains(invariant.actor)) {
    return fmt::format("is about the actor {}, which never appears; the actors are {}",
                       in_quotes(invariant.actor), first_few(coverage.actors));
  }
  for (const std::string& attribute : asked.attributes) {
    if (coverage.attributes.contains(attribute)) continue;
    return fmt::format("reads the attribute {}, whose base is never recorded; the attributes are {}",
                       in_quotes(attribute), first_few(coverage.attributes));
  }
  for (const auto& [kind, names] :
       {std::pair("tag", &asked.tags), {"effect", &asked.effects}, {"ability", &asked.abilities}}) {
    for (const std::string& name : *names) {
      if (interned.find(name) || (names == &asked.tags && coverage.matched_tags.contains(name))) continue;
      return fmt::format("reads the {} {}, which the game never names", kind, in_quotes(name));
    }
  }
  return asked.was_applied ? "" : "applies to no actor of the match";
}

}  // namespace hindsight::test_kit
