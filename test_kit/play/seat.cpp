#include "test_kit/play/seat.hpp"

#include <algorithm>

#include "base/error/error.hpp"
#include "base/terminal/text_table.hpp"

namespace hindsight::test_kit {
namespace {

Datagram count_and_encode(const prediction::Packet& packet, Traffic& traffic) {
  Datagram datagram{{}, prediction::is_reliable(packet)};
  prediction::encode(packet, datagram.bytes);
  ++traffic.packets;
  traffic.bytes += datagram.bytes.size();
  traffic.largest_packet = std::max(traffic.largest_packet, datagram.bytes.size());
  return datagram;
}

}  // namespace

Seat::Seat(prediction::Server& server, std::size_t index, const prediction::Settings& settings,
           const Network& network, const PlayerSeeds& seeds)
    : server_(server),
      index_(index),
      name_(player_name(index)),
      client_(server.rules(), name_, settings),
      id_(server.connect(name_)),
      random_(seeds.player),
      connection_(network, seeds) {}

void Seat::begin_frame(bool is_playing) {
  client_.tick(server_.now());
  const OutageNews news = connection_.follow_outages(server_.now(), is_playing);
  if (news.client_lost_server) client_.disconnect();
  if (news.server_lost_client) server_.disconnect(id_);
  if (news.restored) {
    client_.reconnect();
    id_ = server_.connect(name_);
  }
  deliver_to_client();
}

void Seat::deliver_to_client() {
  while (const auto bytes = connection_.receive_down(server_.now())) {
    const std::optional<prediction::Packet> packet = prediction::decode(*bytes);
    note(packet ? client_.receive(*packet) : prediction::Drop::malformed, false);
  }
}

void Seat::send_to_server() {
  client_.take_packets(packets_);
  for (const prediction::Packet& packet : packets_)
    connection_.send_up(server_.now(), count_and_encode(packet, to_server_));
  while (const auto bytes = connection_.receive_up(server_.now())) {
    const std::optional<prediction::Packet> packet = prediction::decode(*bytes);
    note(packet ? server_.receive(id_, *packet) : prediction::Drop::malformed, true);
  }
}

void Seat::send_to_client() {
  server_.take_packets(id_, packets_);
  for (const prediction::Packet& packet : packets_)
    connection_.send_down(server_.now(), count_and_encode(packet, from_server_));
}

void Seat::note(prediction::Drop drop, bool by_server) {
  if (drop == prediction::Drop::none || drops_++ != 0) return;
  first_drop_ =
      fmt::format("at {:.3f} s, {} dropped a packet from {}: {}", server_.now(),
                  by_server ? "the server" : name_, by_server ? name_ : "the server", to_string(drop));
}

std::string Seat::drops() const {
  if (drops_ < 2) return first_drop_;
  return fmt::format("{} (and {} on that connection)", first_drop_, counted(drops_ - 1, "more packet"));
}

void Seat::disconnect(double seconds) {
  if (!(seconds >= 0)) throw Error("{} cannot be disconnected for {} s", name_, seconds);
  connection_.cut_until(server_.now() + seconds);
  client_.disconnect();
  server_.disconnect(id_);
}

void Seat::end_outage() {
  if (!is_connected()) disconnect(0);
}

bool Seat::is_level() const {
  return server_.is_up_to_date(id_) && connection_.is_up_empty() && connection_.is_down_empty();
}

prediction::ActorId Seat::actor() const {
  for (const prediction::ActorId actor : client_.actors()) {
    if (client_.controls(actor)) return actor;
  }
  return prediction::ActorId::none;
}

}  // namespace hindsight::test_kit
