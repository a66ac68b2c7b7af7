#include "tests/prediction/duel.hpp"

#include <utility>

#include "replay/verify/match_verifier.hpp"

namespace hindsight::prediction {
namespace {

Packet over_the_wire(const Packet& packet) {
  std::string bytes;
  encode(packet, bytes);
  return decode(bytes).value();
}

Settings watch(Player& player, const Rulebook& rules, Settings settings) {
  player.source.write(event::SourceStarted{.role = Role::client});
  settings.sink = &player.source;
  Hooks& hooks = settings.hooks;
  hooks.on_cue = [&](const PlayedCue& cue) {
    player.last_cue = cue;
    player.cues.push_back(rules.find(cue.cue)->name + ' ' + std::string(to_string(cue.phase)));
  };
  hooks.on_verdict = [&](const Verdict& verdict) { player.verdicts.push_back(verdict); };
  return settings;
}

}  // namespace

Player::Player(const Rulebook& rules, const std::string& name, Names& names, Settings settings)
    : source(names), client(rules, name, watch(*this, rules, std::move(settings))) {}

void Duel::begin() {
  server_source.write(event::SourceStarted{.role = Role::server});
  server_settings.sink = &server_source;
  server_.emplace(rules, server_settings);
  hero = server().spawn("hero", join("alice").id);
  ogre = server().spawn("ogre");
  for (std::size_t id = 1; id <= rules.all<Ability>().size(); ++id) {
    for (const ActorId actor : {hero, ogre}) server().grant(actor, static_cast<AbilityId>(id));
  }
  settle();
}

AbilityId Duel::begin_with(Ability ability) {
  const AbilityId id = rules.ability(std::move(ability));
  begin();
  return id;
}

Player& Duel::join(const std::string& name) {
  Player& player = players_.emplace_back(
      rules, name, names, Settings{.hooks = client_hooks, .max_packet_bytes = client_packet_bytes});
  player.id = server().connect(name);
  player.client.tick(now_);
  return player;
}

std::vector<Packet> Duel::take_from(Player& player) {
  std::vector<Packet> packets;
  player.client.take_packets(packets);
  for (Packet& packet : packets) packet = over_the_wire(packet);
  return packets;
}

void Duel::send_to_server(Player& player) {
  for (const Packet& packet : take_from(player)) EXPECT_EQ(server().receive(player.id, packet), Drop::none);
  collect(player);
}

void Duel::collect(Player& player) {
  std::vector<Packet> packets;
  server().take_packets(player.id, packets);
  for (const Packet& packet : packets) {
    (is_reliable(packet) ? player.messages : player.updates).push_back(over_the_wire(packet));
  }
}

void Duel::deliver_messages(Player& player) {
  collect(player);
  for (const Packet& packet : std::exchange(player.messages, {}))
    EXPECT_EQ(player.client.receive(packet), Drop::none);
}

void Duel::deliver_state(Player& player) {
  collect(player);
  for (const Packet& packet : std::exchange(player.updates, {}))
    EXPECT_EQ(player.client.receive(packet), Drop::none);
}

void Duel::settle() {
  // Enough for a forwarded request: out, back, its verdict, and the receipt.
  for (int round = 0; round < 3; ++round) {
    for (Player& player : players_) {
      send_to_server(player);
      deliver_messages(player);
      deliver_state(player);
    }
  }
}

void Duel::pass(double seconds) {
  now_ += seconds;
  server().tick(now_);
  for (Player& player : players_) player.client.tick(now_);
}

std::vector<std::string> Duel::findings() {
  std::vector<std::string> found;
  replay::MatchVerifier verifier("duel", {}, [&](const replay::Finding& finding) {
    found.push_back(std::string(finding.rule->name) + ": " + finding.message);
  });
  for (const auto& [name, source] :
       {std::pair("server", &server_source), std::pair("alice", &alice().source)}) {
    source->write(event::SourceStopped{});
    for (const Event& event : source->events()) verifier.feed(names.intern(name), event);
  }
  verifier.finish();
  return found;
}

Ability Duel::instant(const std::string& name, Step step) const {
  return {.name = name, .blocked_by = {stunned}, .run = [first = std::move(step)](Activation self) {
            first(self);
            self.end();
          }};
}

Ability Duel::dash() const {
  return {.name = "dash", .cost = cost, .blocked_by = {stunned}, .run = [](Activation self) {
            self.commit();
            self.end();
          }};
}

std::function<void()> Duel::logs(const std::string& name) {
  return [this, name] { log.push_back(name); };
}

Listener Duel::hears(const std::string& name) {
  return [this, name](Activation, const SlotValue&) { log.push_back(name); };
}

Step Duel::keeps_running() {
  return [this](Activation self) {
    log.emplace_back(self.server() != nullptr ? "server" : "client");
    (self.server() != nullptr ? on_server : on_client) = self;
  };
}

}  // namespace hindsight::prediction
