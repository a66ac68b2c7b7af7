#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "replay/export/export.hpp"
#include "replay/narrate/source_walk.hpp"

namespace hindsight::replay {

// An empty list of a filter allows everything.
template <class Item, class Value>
bool filter_allows(const std::vector<Item>& list, const Value& value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

// What every format shares: the filter, and a buffer in front of the sink.
class ExportRun {
 public:
  // Throws Error if a source that the filter names is in no match.
  ExportRun(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink);

  // The places in Match::sources() of those that pass.
  std::vector<std::size_t> sources_of(const Match& match) const;
  // Counts the event if it passes.
  bool admit(const SourceWalk& walk, const Event& event);
  // Calls `write` with each event that passes, match after match and source after source.
  void for_each_event(const std::function<void(const Match&, Name source, const Event&)>& write);
  // For a format that filters something other than events: one has passed.
  void note_passed() { admitted_any_ = true; }

  // Where to append output. What is there already may be sent on first.
  std::string& out();
  // Sends the rest. Throws Error if no `item` passed.
  void finish(std::string_view item = "event");

 private:
  bool admit(const Event& event);

  const MatchSet* matches_;
  const ExportFilter* filter_;
  const ExportSink* sink_;
  std::string buffer_;
  bool admitted_any_ = false;
};

}  // namespace hindsight::replay
