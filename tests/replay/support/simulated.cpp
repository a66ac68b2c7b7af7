#include "tests/replay/support/simulated.hpp"

#include "schemas/events/memory_source.hpp"

namespace hindsight::replay {

Scene simulated(const game::Simulation& simulation) {
  Scene scene;
  std::map<std::string, MemorySource> sinks;
  game::simulate(simulation, [&](std::string_view source) {
    return &sinks.try_emplace(std::string(source), *scene.names).first->second;
  });
  for (const auto& [name, sink] : sinks) {
    std::vector<Event>& events = scene.sources[name];
    for (const Event& event : sink.events()) events.push_back(scene.store->keep(event));
  }
  return scene;
}

}  // namespace hindsight::replay
