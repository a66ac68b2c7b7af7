#include "services/game/rules/kit.hpp"

namespace hindsight::game {
namespace {

std::vector<hp::Reading> read_gauges(const Kit& kit, const hp::Peer& peer, hp::ActorId actor) {
  std::vector<hp::Reading> readings;
  for (std::size_t id = 1; id <= kit.rules.book.all<hp::Attribute>().size(); ++id) {
    const auto attribute = static_cast<hp::AttributeId>(id);
    readings.push_back({attribute, kit.gauge(peer, actor, attribute)});
  }
  return readings;
}

}  // namespace

Kit::Kit(Fault fault) {
  if (fault != nullptr) fault(*this);
}

void Kit::observe(hp::Peer& peer, std::string_view sync) const {
  for (const hp::ActorId actor : peer.actors()) peer.observe(actor, read_gauges(*this, peer, actor), sync);
}

std::vector<double> Kit::summarise(const hp::Peer& peer) const {
  std::vector<double> summary;
  for (const hp::ActorId actor : peer.actors()) {
    for (const hp::Reading& reading : read_gauges(*this, peer, actor)) summary.push_back(reading.value);
    for (std::size_t id = 1; id <= rules.book.all<hp::Tag>().size(); ++id) {
      summary.push_back(peer.has_tag(actor, static_cast<hp::TagId>(id)) ? 1 : 0);
    }
  }
  return summary;
}

}  // namespace hindsight::game
