#include <fmt/format.h>

#include <algorithm>

#include "replay/export/event_filter.hpp"
#include "schemas/events/event_fields.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

// It must pass every event that the page's own search for text does: see page/src/data/search.ts.
bool has_text(const Search& search, const replay::SourceWalk& walk, const Event& event) {
  if (search.text.empty()) return true;
  const replay::Evidence cited = walk.cite();
  std::string text =
      fmt::format("{} {} {} {}", type_name(event.body), walk.actor().text(), cited.text, cited.change);
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text.find(search.text) != std::string::npos;
}

bool holds_a_hit(replay::MatchIndex& index, const Search& search, std::size_t slice) {
  for (std::size_t source = 0; source < index.sources().size(); ++source) {
    if (!search.sources.empty() && std::ranges::count(search.sources, source) == 0) continue;
    const replay::IndexedSource& indexed = index.sources()[source];
    const SliceRange range(indexed, slice);
    replay::SourceWalk& walk = index.walk_after(source, range.begin);
    for (std::size_t each = range.begin; each < range.end; ++each) {
      const Event& event = next_of(walk);
      const Name ability = indexed.ability_of_key(indexed.stamps[each]);
      if (replay::passes(search.filter, walk, event, ability) && has_text(search, walk, event)) return true;
    }
  }
  return false;
}

}  // namespace

std::string search_document(replay::MatchIndex& index, const Search& search, std::size_t slice) {
  // Few enough that a step which waits behind it is not noticed.
  constexpr std::size_t kMostRead = 100;
  constexpr std::size_t kMostFound = 4;
  const std::size_t end = std::min(slice_count(index), slice + kMostRead);
  std::string text;
  JsonWriter out(text);
  out.begin_object().key("slices").begin_array();
  for (std::size_t found = 0; slice < end && found < kMostFound; ++slice) {
    if (!holds_a_hit(index, search, slice)) continue;
    out.value(slice);
    ++found;
  }
  out.end_array().field("next", slice).end_object();
  return text;
}

}  // namespace hindsight::viewer
