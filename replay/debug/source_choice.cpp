#include "replay/debug/source_choice.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "schemas/error.hpp"
#include "schemas/printable.hpp"

namespace hindsight::replay {

namespace {

std::string first_few(const std::set<std::string>& names) {
  constexpr std::size_t kShown = 8;
  std::string text;
  std::size_t shown = 0;
  for (const std::string& name : names) {
    if (shown == kShown) return fmt::format("{} and {} more", text, names.size() - kShown);
    text += (shown++ == 0 ? "" : ", ") + printable(name);
  }
  return text;
}

}  // namespace

std::vector<SourcePlace> find_sources(const MatchSet& matches, std::string_view name) {
  std::vector<SourcePlace> found;
  std::set<std::string> others;
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const auto match = matches.open(place);
    const auto sources = match->sources();
    const bool has_exact =
        std::any_of(sources.begin(), sources.end(), [&](Name each) { return each.text() == name; });
    for (std::size_t source = 0; source < sources.size(); ++source) {
      const std::string_view text = sources[source].text();
      if (has_exact ? text == name : answers_to(text, name)) {
        found.push_back({place, source});
      } else {
        others.emplace(text);
      }
    }
  }
  if (found.empty())
    throw Error("no source is named {}; the sources are {}", in_quotes(name), first_few(others));
  return found;
}

SourcePlace choose_source(const MatchSet& matches, std::string_view name) {
  const std::vector<SourcePlace> found = find_sources(matches, name);
  if (found.size() == 1) return found.front();
  const bool one_match = found.front().match == found.back().match;
  std::set<std::string> choices;
  for (const SourcePlace& place : found) {
    const auto match = matches.open(place.match);
    choices.emplace(one_match ? match->sources()[place.source].text() : match->name());
  }
  if (one_match) throw Error("{} could be {}; give the whole name", in_quotes(name), first_few(choices));
  throw Error("{} is in several matches; choose one with --match: {}", in_quotes(name), first_few(choices));
}

}  // namespace hindsight::replay
