#include "replay/index/causal_order.hpp"

#include <algorithm>
#include <vector>

namespace hindsight::replay {

namespace {

// How far a source has been laid out.
struct Front {
  std::vector<const Message*> unheard;  // The next one last.
  std::size_t placed = 0;               // Stamps.
  bool is_waiting = false;              // For another source to get further.
};

class CausalOrder {
 public:
  CausalOrder(std::span<IndexedSource> sources, std::span<const Message> messages)
      : sources_(sources), fronts_(sources.size()) {
    for (std::size_t source = 0; source < sources.size(); ++source) {
      if (sources[source].clock.timebase != Timebase::events)
        fronts_[source].placed = sources[source].stamps.size();
    }
    for (const Message& message : messages) {
      if (!is_placed(message.received)) fronts_[message.received.source].unheard.push_back(&message);
    }
    for (Front& front : fronts_)
      std::ranges::sort(front.unheard, std::greater(),
                        [](const Message* each) { return each->received.seq; });
  }

  void place_all(std::size_t source) {
    if (sources_[source].stamps.empty()) return;
    // Each entry is waited for by the one before it, so there are never more than there are sources.
    std::vector<Moment> goals = {{source, sources_[source].stamps.back().seq}};
    while (!goals.empty()) {
      const Moment goal = goals.back();
      Front& front = fronts_[goal.source];
      front.is_waiting = !is_placed(goal);
      if (!front.is_waiting) {
        goals.pop_back();
      } else if (const Moment* cause = place_next(goal.source)) {
        goals.push_back(*cause);
      }
    }
  }

 private:
  bool is_placed(const Moment& moment) const {
    const std::size_t placed = fronts_[moment.source].placed;
    return placed != 0 && sources_[moment.source].stamps[placed - 1].seq >= moment.seq;
  }

  // Returns the sending that must be placed first, or null once the source's next event is placed.
  const Moment* place_next(std::size_t source) {
    constexpr double kStep = 1 / kCountsPerSecond;
    Front& front = fronts_[source];
    std::vector<Stamp>& stamps = sources_[source].stamps;
    Stamp& stamp = stamps[front.placed];
    if (front.placed != 0) stamp.time = std::max(stamp.time, stamps[front.placed - 1].time + kStep);
    for (; !front.unheard.empty() && front.unheard.back()->received.seq <= stamp.seq;
         front.unheard.pop_back()) {
      const Moment& sent = front.unheard.back()->sent;
      if (is_placed(sent)) {
        stamp.time = std::max(stamp.time, sources_[sent.source].at(sent.seq).time + kStep);
      } else if (!fronts_[sent.source].is_waiting) {
        return &sent;
      }
    }
    ++front.placed;
    return nullptr;
  }

  std::span<IndexedSource> sources_;
  std::vector<Front> fronts_;
};

}  // namespace

void put_causes_first(std::span<IndexedSource> sources, std::span<const Message> messages) {
  CausalOrder order(sources, messages);
  for (std::size_t source = 0; source < sources.size(); ++source) order.place_all(source);
}

}  // namespace hindsight::replay
