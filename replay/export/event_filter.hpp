#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "replay/export/export.hpp"
#include "replay/narrate/source_walk.hpp"

// What a filter means, for `export` and for the debugger's search.
namespace hindsight::replay {

// An empty list of a filter allows everything.
template <class Item, class Value>
bool filter_allows(const std::vector<Item>& list, const Value& value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

// All of an event that a filter can ask for, but its source. A name is absent, and a key is 0, if it has
// none.
struct EventTerms {
  std::string_view type{};
  std::array<Key, 2> keys{};
  Name ability{};
  Name actor{};
};

// Of the event that the walk has just read. `ability_of_key` is KeyEntry::ability of the key that it is
// about.
EventTerms terms_of(const SourceWalk& walk, const Event& event, Name ability_of_key);

// Whether the filter asks for more than an event says by itself, so that its source must be replayed.
bool needs_replay(const ExportFilter& filter);
// These two leave the choice of sources to the caller. The first is for a filter that needs no replay.
bool passes(const ExportFilter& filter, const Event& event);
// Throws Error if the source is past a limit of replay, where the filter would drop events in silence.
bool passes(const ExportFilter& filter, const SourceWalk& walk, const Event& event, Name ability_of_key);

}  // namespace hindsight::replay
