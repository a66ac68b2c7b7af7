#include "replay/match/source_choice.hpp"

#include <set>
#include <string>

#include "base/error/error.hpp"
#include "base/terminal/first_few.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::replay {

namespace {

// Adds the names of the match's sources to `all`.
std::vector<std::size_t> sources_answering_to(const Match& match, std::string_view name,
                                              std::set<std::string>& all) {
  std::vector<std::size_t> found;
  for (std::size_t source = 0; source < match.sources().size(); ++source) {
    const std::string_view text = match.sources()[source].text();
    if (text == name) return {source};
    if (answers_to(text, name)) found.push_back(source);
    all.emplace(text);
  }
  return found;
}

[[noreturn]] void refuse_unknown(std::string_view name, const std::set<std::string>& all) {
  throw Error("no source is named {}; the sources are {}", in_quotes(name), first_few(all));
}

}  // namespace

std::vector<SourcePlace> find_sources(const MatchSet& matches, std::string_view name) {
  std::vector<SourcePlace> found;
  std::set<std::string> all;
  for (std::size_t place = 0; place < matches.size(); ++place) {
    for (const std::size_t source : sources_answering_to(*matches.open(place), name, all))
      found.push_back({place, source});
  }
  if (found.empty()) refuse_unknown(name, all);
  return found;
}

std::size_t choose_source(const Match& match, std::string_view name) {
  std::set<std::string> all;
  const std::vector<std::size_t> found = sources_answering_to(match, name, all);
  if (found.empty()) refuse_unknown(name, all);
  if (found.size() == 1) return found.front();
  std::erase_if(all, [&](const std::string& source) { return !answers_to(source, name); });
  throw Error("{} could be {}; give the whole name", in_quotes(name), first_few(all));
}

SourcePlace choose_source(const MatchSet& matches, std::string_view name) {
  const std::vector<SourcePlace> found = find_sources(matches, name);
  const std::size_t first = found.front().match;
  if (found.back().match == first) return {first, choose_source(*matches.open(first), name)};
  std::set<std::string> choices;
  for (const SourcePlace& place : found) choices.emplace(matches.open(place.match)->name());
  throw Error("{} is in several matches; choose one with --match: {}", in_quotes(name), first_few(choices));
}

}  // namespace hindsight::replay
