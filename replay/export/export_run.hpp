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
  // Returns whether the event passes the filter, and notes it if so.
  bool admit(const SourceWalk& walk, const Event& event);
  // Calls `write` with each event that passes, match after match and source after source.
  void for_each_event(const std::function<void(const Match&, Name source, const Event&)>& write);
  // Nothing reaches the sink until something has passed. A format that filters rows of its own calls this.
  void note_passed() { has_any_passed_ = true; }

  // Where to append output. What is there already may be sent on first.
  std::string& out();
  // Sends the rest. Throws Error if no `item` passed.
  void finish(std::string_view item = "event");

 private:
  Name ability_of_key(const SourceWalk& walk, const Event& event) const;

  const MatchSet* matches_;
  const ExportFilter* filter_;
  const ExportSink* sink_;
  // Only for a filter on abilities: by source, key and the seq at which that issue of the key began.
  NameMap<KeyIdMap<std::map<Seq, Name>>> abilities_;
  std::string buffer_;
  bool has_any_passed_ = false;
};

}  // namespace hindsight::replay
