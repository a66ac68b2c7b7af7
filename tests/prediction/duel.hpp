#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hindsight/prediction.hpp>

#include "schemas/events/memory_source.hpp"

namespace hindsight::prediction {

using testing::ElementsAre;
using testing::IsEmpty;

// A client, and the packets on their way to and from it. Nothing arrives until a test says so.
struct Player {
  Player(const Rulebook& rules, const std::string& name, Names& names, Settings settings);

  MemorySource source;
  std::vector<std::string> cues;  // Such as "glow added".
  PlayedCue last_cue;
  std::vector<Verdict> verdicts;
  Client client;
  ClientId id{};
  std::vector<Packet> messages;  // From the server, reliable.
  std::vector<Packet> updates;   // From the server, replicated state.
};

// A server, and alice with her hero. A test defines what it needs in `rules`, and then calls begin().
class Duel : public testing::Test {
 protected:
  // The hero is granted every ability, and so is the server's own ogre.
  void begin();
  // Defines one more ability, and begins.
  AbilityId begin_with(Ability ability);
  Player& join(const std::string& name);

  // All of these pass through encode and decode.
  std::vector<Packet> take_from(Player& player);
  void send_to_server(Player& player);
  void deliver_messages(Player& player);
  void deliver_state(Player& player);
  // Takes what the server has for the player, without delivering it.
  void collect(Player& player);
  // Delivers everything, both ways, until nothing more is sent.
  void settle();
  void pass(double seconds);

  Server& server() { return *server_; }
  Player& alice() { return players_.front(); }
  Client& client() { return alice().client; }
  // As a cheat would.
  Drop forge(Call call) { return server().receive(alice().id, Message{{std::move(call)}}); }

  // Stops the server's and alice's sources, and returns what replay finds in them, as "rule: message".
  std::vector<std::string> findings();

  // Runs `step`, and ends. A stun blocks it.
  Ability instant(const std::string& name, Step step) const;
  // Pays, and ends.
  Ability dash() const;
  // A callback or step that adds its name to `log`.
  std::function<void()> logs(const std::string& name);
  Listener hears(const std::string& name);
  // Notes which side ran it, as "client" or "server", and keeps its handle.
  Step keeps_running();

  template <class Body>
  static std::vector<Body> all(const MemorySource& source) {
    std::vector<Body> bodies;
    for (const Event& event : source.events()) {
      if (const auto* body = std::get_if<Body>(&event.body)) bodies.push_back(*body);
    }
    return bodies;
  }

  Rulebook rules;
  AttributeId mana = rules.attribute({.name = "mana", .initial = 100, .max = 100});
  AttributeId speed = rules.attribute({.name = "speed", .initial = 10});
  TagId stunned = rules.tag("state.stunned");
  EffectId cost = rules.effect({.name = "cost", .modifiers = {{mana, Op::add, -10}}});
  ActionId swing = rules.action({.name = "swing"});

  Settings server_settings;
  Hooks client_hooks;
  std::size_t client_packet_bytes = kMaxPacketBytes;
  Names names;
  MemorySource server_source{names};
  ActorId hero{};
  ActorId ogre{};
  std::vector<std::string> log;
  std::vector<std::string> objects;  // For a Probe. It outlives the runtimes.
  std::optional<Activation> on_client;
  std::optional<Activation> on_server;

 private:
  std::optional<Server> server_;
  std::deque<Player> players_;
  double now_ = 0;
};

// An Instance that logs its own making and destruction.
class Probe final : public Instance {
 public:
  Probe(std::vector<std::string>& log, Step run) : log_(log), run_(std::move(run)) {
    log_.emplace_back("made");
  }
  ~Probe() override { log_.emplace_back("destroyed"); }

  void run(Activation self) override { run_(self); }

 private:
  std::vector<std::string>& log_;
  Step run_;
};

}  // namespace hindsight::prediction
