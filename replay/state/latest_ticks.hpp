#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "replay/state/source_state.hpp"
#include "replay/ticks/progress/timeline_finder.hpp"

namespace hindsight::replay {

// The latest step and confirmation of each of a source's timelines.
class LatestTicks {
 public:
  void read(const EventBody& body) {
    if (const auto* step = std::get_if<event::TickSimulated>(&body)) {
      TimelineState& line = timelines_[finder_.of_step(step->timeline, step->client)];
      line.tick = step->tick;
      line.result = step->after;
    } else if (const auto* confirmation = std::get_if<event::TickConfirmed>(&body)) {
      timelines_[finder_.of_confirmation(confirmation->timeline, confirmation->client)].confirmed =
          confirmation->tick;
    } else if (const auto* ended = std::get_if<event::WorldEnded>(&body)) {
      erase_if(timelines_,
               [&](const auto& line) { return !ended->client || line.first.second == ended->client; });
    }
  }

  // How many timelines save() writes of, with those whose world has ended.
  std::size_t size() const { return finder_.size(); }
  // By name, and then by client.
  std::vector<TimelineState> states() const;

  // The bytes are a part of a snapshot, and follow Snapshot::kVersion.
  std::string save() const;
  // Takes what save() gave from the front of `bytes`, and returns the rest. Throws Error if it is cut short.
  std::string_view restore(std::string_view bytes, Names& names);

 private:
  ticks::TimelineFinder finder_;
  TupleMap<TimelineState> timelines_;  // By timeline and client, which are left empty in the values.
};

}  // namespace hindsight::replay
