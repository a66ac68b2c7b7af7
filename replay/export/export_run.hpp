#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "replay/export/export.hpp"
#include "replay/narrate/source_walk.hpp"

namespace hindsight::replay {

// What every format shares: the filter, and a buffer in front of the sink.
class ExportRun {
 public:
  // Throws Error if a source that the filter names is in no match.
  ExportRun(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink);

  // The places in Match::sources() of those that pass. Call it before admitting any event of the match.
  std::vector<std::size_t> sources_of(const Match& match);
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
  bool count(bool has_passed);
  Name ability_of_key(const SourceWalk& walk, const Event& event) const;

  const MatchSet* matches_;
  const ExportFilter* filter_;
  const ExportSink* sink_;
  // Only for a filter on abilities: by source, key and the seq at which that issue of the key began.
  NameMap<KeyIdMap<std::map<Seq, Name>>> abilities_;
  std::string buffer_;
  bool admitted_any_ = false;
};

}  // namespace hindsight::replay
