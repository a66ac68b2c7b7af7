// game ENDPOINT MATCH: predicts one dash on the runtime, and publishes both sides.

#include <iostream>

#include <hindsight/prediction.hpp>
#include <hindsight/publisher.hpp>

namespace hp = hindsight::prediction;

void play(hindsight::Source& server_source, hindsight::Source& client_source) {
  hp::Rulebook rules;
  const auto dash = rules.ability({.name = "dash", .run = [](hp::Activation self) { self.end(); }});
  hp::Server server(rules, {.sink = &server_source});
  hp::Client client(rules, std::string(client_source.name()), {.sink = &client_source});
  const hp::ClientId alice = server.connect(std::string(client_source.name()));
  const hp::ActorId hero = server.spawn("hero", alice);
  server.grant(hero, dash);
  for (const bool presses : {false, true}) {
    if (presses) client.activate(hero, dash);
    std::vector<hp::Packet> packets;
    client.take_packets(packets);
    for (const hp::Packet& packet : packets) server.receive(alice, packet);
    server.take_packets(alice, packets);
    for (const hp::Packet& packet : packets) client.receive(packet);
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto publisher = hindsight::Publisher::create({.endpoints = {argv[1]}});
  if (!publisher) return 2;
  play(*publisher->open_source({.match = argv[2], .name = "server", .role = hindsight::Role::server}),
       *publisher->open_source({.match = argv[2], .name = "alice"}));
  const hindsight::FlushResult result = publisher->flush(std::chrono::minutes(1));
  std::cerr << result.problem;
  return result ? 0 : 1;
}
