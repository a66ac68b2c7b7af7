// The smallest game on the prediction runtime: one ability, confirmed once and rejected once.
// It links hindsight::prediction and nothing else.

#include <iostream>
#include <vector>

#include <hindsight/prediction.hpp>

namespace hp = hindsight::prediction;

int main() {
  hp::Rulebook rules;
  const auto mana = rules.attribute({.name = "mana", .initial = 100});
  const auto stunned = rules.tag("state.stunned");
  const auto dash = rules.ability({
      .name = "dash",
      .cost = rules.effect({.name = "dash_cost", .modifiers = {{mana, hindsight::Op::add, -10}}}),
      .blocked_by = {stunned},
      .run =
          [](hp::Activation self) {
            self.commit();
            self.end();
          },
  });

  hp::Server server(rules);
  hp::Client client(rules, "alice");
  const hp::ClientId alice = server.connect("alice");
  const hp::ActorId hero = server.spawn("hero", alice);
  server.grant(hero, dash);

  // A real game would encode() each packet and send it over its network.
  const auto round_trip = [&] {
    std::vector<hp::Packet> packets;
    client.take_packets(packets);
    for (const hp::Packet& packet : packets) server.receive(alice, packet);
    server.take_packets(alice, packets);
    for (const hp::Packet& packet : packets) client.receive(packet);
  };
  const auto show = [&](const char* when) {
    std::cout << when << ": client " << client.value(hero, mana) << ", server " << server.value(hero, mana)
              << '\n';
  };
  round_trip();

  client.activate(hero, dash);
  show("predicted");
  round_trip();
  show("confirmed");

  // The client has not heard of the stun yet.
  server.set_tag(hero, stunned, true);
  client.activate(hero, dash);
  show("predicted");
  round_trip();
  show("rejected");
}
