#pragma once

#include <functional>
#include <string>
#include <vector>

#include <hindsight/event_sink.hpp>

#include "schemas/batch/batch_header.hpp"
#include "schemas/batch_tools/batching_sink.hpp"
#include "services/game/play/simulation.hpp"

// Batches of whole sources, for the tests of live verification.
namespace hindsight::test {

using Batches = std::vector<SealedBatch>;

// A match of the example game, in the order of play. Its sources are "alice~7" and so on, for play 7.
Batches simulated_play(const std::string& match, int play, const game::Simulation& simulation);

// A source that starts, writes what `write` does, and stops. It is a server if its name begins with "server".
Batches whole_source(const std::string& match, const std::string& source,
                     const std::function<void(EventSink&)>& write);

// A source that is written bit by bit, and that has started. It is a server if its name begins with "server".
class GrowingSource {
 public:
  GrowingSource(const std::string& match, const std::string& source);

  EventSink& sink() { return sink_; }
  // The batches of what has been written since the last call.
  Batches take();
  // The same, with the source's end.
  Batches stop();

 private:
  Batches batches_;
  BatchingSink sink_;
};

// Requests that are confirmed and catch up, each with a predicted effect.
void activate(EventSink& client, int count);
// Accepts that many and applies their effects, but refuses the one at `refused`, which counts from 0.
void answer(EventSink& server, const std::string& client, int count, int refused = -1);
// A value for each frame, under a label that wraps at 32,768. At frame `wrong` it is off by 100.
void observe(EventSink& sink, int frames, int wrong = -1);
// As observe(), for the frames from `first` up to `end`, under labels that never wrap.
void observe_from(EventSink& sink, int first, int end, int wrong = -1);

// One request, which the client takes as confirmed though the server refused it. That gives two findings, of
// which only the end can show one.
Batches short_faulty_play(const std::string& match, int play);

}  // namespace hindsight::test
