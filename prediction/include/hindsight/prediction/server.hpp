#pragma once

#include <string_view>
#include <vector>

#include <hindsight/prediction/peer.hpp>

namespace hindsight::prediction {

namespace detail {
class ServerSide;
}

// The authority. It trusts nothing that a client sends, and its memory for each client is bounded.
class Server final : public Peer {
 public:
  explicit Server(const Rulebook& rules, const Settings& settings = {});

  // A name that has been here before gets its old id and actors back, on a new connection.
  ClientId connect(std::string_view name);
  // Cancels the activations that the client takes part in. Its actors stay.
  void disconnect(ClientId client);
  // The transport vouches for `from`; the packet may be anything.
  Drop receive(ClientId from, const Packet& packet);
  // Replaces what `packets` holds with what is to be sent to one client, in order. Call it once a frame.
  void take_packets(ClientId to, std::vector<Packet>& packets);
  // Whether the client has reported that it has all state and acknowledgements.
  bool is_up_to_date(ClientId client) const;
  // After Drop::other_rulebook, and until the client connects again, what differs. Otherwise empty.
  std::string_view mismatch(ClientId client) const;

  // With no owner it is the server's own. Give each actor a name of its own: events refer to it by that.
  ActorId spawn(std::string_view name, ClientId owner = ClientId::none);
  void despawn(ActorId actor);
  ClientId owner(ActorId actor) const;
  Refusal grant(ActorId actor, AbilityId ability);
  // An ability is granted at level 1. Its cost, cooldown and effects scale by this.
  Refusal set_level(ActorId actor, AbilityId ability, int level);
  // Cancels its activations.
  Refusal revoke(ActorId actor, AbilityId ability);
  Refusal set_base(ActorId actor, AttributeId attribute, double value);
  // A tag that comes from no effect.
  Refusal set_tag(ActorId actor, TagId tag, bool present);

  // Adopts a client's key again, one kept from key_in_scope(). Whatever is done inside carries the key, and
  // closing the window acknowledges it.
  Window open_window(Key key);

 private:
  detail::ServerSide& side() const;
};

}  // namespace hindsight::prediction
