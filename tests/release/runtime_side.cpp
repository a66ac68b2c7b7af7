// runtime_side client|server ENDPOINT
// One side of a short game on the runtime, which publishes to that recorder. It uses only what the first
// release had, so that a build of it on each release can play the other. In each frame it writes its packets
// to standard output, and then reads the other side's.

#include <iostream>
#include <string>
#include <vector>

#include <hindsight/prediction.hpp>
#include <hindsight/publisher.hpp>

namespace {

namespace hp = hindsight::prediction;

constexpr int kFrames = 400;
constexpr double kFramesASecond = 60;

struct Rules {
  hp::Rulebook book;
  hp::AttributeId mana = book.attribute({.name = "mana", .initial = 100});
  hp::TagId stunned = book.tag("state.stunned");
  hp::EffectId shield =
      book.effect({.name = "shield", .duration = 0.5, .tags = {book.tag("state.shielded")}});
  hp::AbilityId guard = book.ability({
      .name = "guard",
      .cost = book.effect({.name = "cost", .modifiers = {{mana, hindsight::Op::add, -10}}}),
      .blocked_by = {stunned},
      .run =
          [this](hp::Activation self) {
            self.commit();
            self.apply(shield);
            self.wait_delay(0.25, [](hp::Activation later) { later.end(); });
          },
  });
};

std::vector<hp::Packet> exchange(const std::vector<hp::Packet>& outgoing) {
  for (const hp::Packet& packet : outgoing) {
    std::string bytes;
    hp::encode(packet, bytes);
    std::cout << bytes.size() << ' ' << bytes;
  }
  std::cout << "0 " << std::flush;

  std::vector<hp::Packet> incoming;
  for (std::streamsize size = 0; std::cin >> size && std::cin.ignore() && size != 0;) {
    std::string bytes(size, '\0');
    std::cin.read(bytes.data(), size);
    incoming.push_back(hp::decode(bytes).value());
  }
  return incoming;
}

// The second of the client's four presses meets a stun that it has not heard of.
void serve(const Rules& rules, hindsight::Source& source) {
  hp::Server server(rules.book, {.sink = &source});
  std::string client_name;
  std::getline(std::cin, client_name);
  const hp::ClientId alice = server.connect(client_name);
  const hp::ActorId hero = server.spawn("hero", alice);
  server.grant(hero, rules.guard);
  std::vector<hp::Packet> packets;
  for (int frame = 1; frame <= kFrames; ++frame) {
    server.tick(frame / kFramesASecond);
    server.take_packets(alice, packets);
    server.set_tag(hero, rules.stunned, frame == 160);
    for (const hp::Packet& packet : exchange(packets)) server.receive(alice, packet);
  }
  std::cerr << server.value(hero, rules.mana);
}

void play(const Rules& rules, hindsight::Source& source) {
  hp::Client client(rules.book, std::string(source.name()), {.sink = &source});
  std::cout << source.name() << '\n';
  std::vector<hp::Packet> packets;
  for (int frame = 1; frame <= kFrames; ++frame) {
    client.tick(frame / kFramesASecond);
    if (frame % 80 == 0 && frame < kFrames) client.activate(client.actors().front(), rules.guard);
    client.take_packets(packets);
    for (const hp::Packet& packet : exchange(packets)) client.receive(packet);
  }
  std::cerr << client.value(client.actors().front(), rules.mana);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool is_server = std::string_view(argv[1]) == "server";
  const auto publisher = hindsight::Publisher::create({.endpoints = {argv[2]}});
  if (!publisher) return 2;
  const Rules rules;
  const auto role = is_server ? hindsight::Role::server : hindsight::Role::client;
  (is_server ? serve : play)(rules, *publisher->open_source({.match = "m", .name = argv[1], .role = role}));
  return publisher->flush(std::chrono::minutes(1)) ? 0 : 1;
}
