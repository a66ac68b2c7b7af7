#include <fmt/core.h>

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "schemas/events/event_fields.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

// It must pass every event that the page's own filter does: see page/src/data/search.ts.
bool fits(const Search& search, const replay::SourceWalk& walk, const Event& event) {
  if (!search.type.empty() && type_name(event.body) != search.type) return false;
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
    if (search.source.value_or(source) != source) continue;
    const SliceRange range(index.sources()[source], slice);
    replay::SourceWalk& walk = index.walk_after(source, range.begin);
    for (std::size_t each = range.begin; each < range.end; ++each) {
      if (fits(search, walk, next_of(walk))) return true;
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
