#include "services/game/play/game_server.hpp"

#include <algorithm>
#include <utility>

#include "base/text/utf8.hpp"
#include "services/game/bugs/bugs.hpp"
#include "services/game/play/player_bot.hpp"

namespace hindsight::game {
namespace {

// A correct game needs a few round trips. A faulty one may never come to rest.
constexpr double kSettleSeconds = 12;

}  // namespace

GameServer::GameServer(ServerPlan plan, EventSink* sink)
    : plan_(std::move(plan)),
      kit_(fault_of(plan_.bug)),
      ogre_(kit_.rules, plan_.seed),
      server_(kit_.rules.book, settings(sink)) {
  server_.spawn("ogre");
  server_.grant(kOgre, kit_.rules.stomp);
}

hp::Settings GameServer::settings(EventSink* sink) {
  hp::Hooks hooks = server_hooks(kit_.rules, server_);
  hooks.cursor = [this](hp::ActorId) { return ogre_.cursor(); };
  hooks.on_tag = [this](hp::ActorId actor, hp::TagId tag, bool present) {
    if (present && tag == kit_.rules.roaring) ogre_.hear_roar(server_, actor);
  };
  hooks.on_command = [this](hp::ClientId client, std::string_view command) {
    if (command == kTauntCommand)
      server_.apply(kit_.rules.taunting, std::ranges::find(players_, client, &Player::id)->hero);
  };
  return {.sink = sink, .hooks = std::move(hooks), .listen_server = true, .max_packet_bytes = kPacketBytes};
}

void GameServer::tick(double now) {
  server_.tick(now);
  advance_phase();
  if (phase_ != Phase::playing) return;
  ogre_.play(server_, now - phase_began_at_);
  if (now >= observe_at_) {
    observe_at_ = now + kObserveEvery;
    kit_.observe(server_);
  }
}

void GameServer::advance_phase() {
  const double elapsed = server_.now() - phase_began_at_;
  if (phase_ == Phase::waiting && std::cmp_equal(players_.size(), plan_.clients)) {
    for (std::size_t i = 0; i < players_.size(); ++i) spawn_hero(players_[i], i + 1);
    for (const hp::ActorId actor : server_.actors()) server_.apply(kit_.rules.regeneration, actor);
    enter(Phase::playing, {Kind::start});
  } else if (phase_ == Phase::playing && (elapsed >= plan_.seconds || everyone_is(Presence::gone))) {
    for (const hp::ActorId actor : server_.actors()) server_.remove(actor, kit_.rules.recovering);
    enter(Phase::settling, {Kind::stop});
  } else if (phase_ == Phase::settling && everyone_is(Presence::idle) && is_at_rest()) {
    kit_.observe(server_, "end");
    result_.agreed = true;
    enter(Phase::comparing, {.kind = Kind::compare, .values = kit_.summarise(server_)});
  } else if (phase_ == Phase::comparing && everyone_is(Presence::compared)) {
    result_.settled = !everyone_is(Presence::gone);
    result_.agreed = result_.agreed && result_.settled;
    enter(Phase::over, {Kind::leave});
  } else if ((phase_ == Phase::settling || phase_ == Phase::comparing) && elapsed > kSettleSeconds) {
    abort("the match did not settle");
  }
}

void GameServer::enter(Phase phase, const GameMessage& announcement) {
  phase_ = phase;
  phase_began_at_ = server_.now();
  queue_packets();
  for (const Player& player : players_) send(player.address, announcement);
}

void GameServer::abort(std::string_view reason) {
  if (phase_ == Phase::over) return;
  result_.agreed = false;
  enter(Phase::over, {Kind::leave, std::string(reason)});
}

bool GameServer::everyone_is(Presence presence) const {
  return std::ranges::all_of(players_, [presence](const Player& player) {
    return player.presence == presence || player.presence == Presence::gone;
  });
}

bool GameServer::is_at_rest() const {
  const auto is_timed = [](const hp::ActiveEffect& effect) { return effect.expires_at != hp::kForever; };
  for (const hp::ActorId actor : server_.actors()) {
    if (server_.running(actor) != 0 || std::ranges::any_of(server_.effects(actor), is_timed)) return false;
  }
  return std::ranges::all_of(players_, [this](const Player& player) {
    return player.address.empty() || server_.is_up_to_date(player.id);
  });
}

bool GameServer::is_player(std::string_view address) const {
  return !address.empty() && std::ranges::find(players_, address, &Player::address) != players_.end();
}

GameServer::Player* GameServer::find_player(std::string_view address) {
  return is_player(address) ? &*std::ranges::find(players_, address, &Player::address) : nullptr;
}

bool GameServer::receive(std::string_view address, std::string_view bytes) {
  const std::optional<GameMessage> message = read_message(bytes);
  if (!message || address.empty() || phase_ == Phase::over) return false;
  Player* player = find_player(address);
  if (player == nullptr) return message->kind == Kind::join && join(address, message->text);
  switch (message->kind) {
    case Kind::play:
      return play(*player, message->text);
    case Kind::idle:
      if (phase_ == Phase::settling) player->presence = Presence::idle;
      return phase_ == Phase::settling;
    case Kind::agree:
    case Kind::disagree:
      if (phase_ != Phase::comparing) return false;
      player->presence = Presence::compared;
      result_.agreed = result_.agreed && message->kind == Kind::agree;
      return true;
    case Kind::leave:
      remove(*player, Presence::gone);
      return true;
    default:
      return false;
  }
}

bool GameServer::join(std::string_view address, const std::string& name) {
  auto player = std::ranges::find(players_, name, &Player::name);
  const bool is_new = player == players_.end();
  const char* refusal = nullptr;
  if (name.empty() || name.size() > kMaxPlayerNameBytes || !is_utf8(name)) {
    refusal = "a name must be 1 to 100 bytes of UTF-8";
  } else if (is_new ? std::cmp_equal(players_.size(), plan_.clients) : phase_ == Phase::comparing) {
    refusal = "the match is full";
  } else if (!is_new && player->presence != Presence::lost) {
    refusal = "that name is taken";
  }
  if (refusal != nullptr) {
    send(address, {Kind::leave, refusal});
    return false;
  }

  if (is_new) player = players_.insert(players_.end(), {name});
  player->address = address;
  player->presence = Presence::busy;
  player->id = server_.connect(kit_.client_name(name));
  send(address, {Kind::welcome});
  queue_packets();
  if (phase_ != Phase::waiting) send(address, {phase_ == Phase::playing ? Kind::start : Kind::stop});
  return true;
}

void GameServer::spawn_hero(Player& player, std::size_t number) {
  const Rules& r = kit_.rules;
  player.hero = server_.spawn("hero" + std::to_string(number), player.id);
  for (const hp::AbilityId ability : {r.dash, r.jab, r.emote, r.poison, r.roar, r.bolt, r.shield, r.slam,
                                      r.leap, r.cleanse, r.mend, r.riposte}) {
    server_.grant(player.hero, ability);
  }
  server_.set_level(player.hero, r.mend, 1 + static_cast<int>(number % 3));
  server_.apply(r.veteran, player.hero);
  ogre_.add_hero(player.hero);
}

bool GameServer::play(Player& player, std::string_view packet) {
  const std::optional<hp::Packet> decoded = hp::decode(packet);
  const hp::Drop drop = decoded ? server_.receive(player.id, *decoded) : hp::Drop::malformed;
  if (drop == hp::Drop::none) return true;
  ++result_.dropped;
  // A key in a flood is never answered, so the client must be told to stop waiting.
  if (drop == hp::Drop::flood || drop == hp::Drop::other_rulebook) {
    send(player.address, {Kind::leave, std::string(drop == hp::Drop::flood ? "too many messages"
                                                                           : server_.mismatch(player.id))});
    remove(player, Presence::gone);
  }
  return false;
}

void GameServer::remove(Player& player, Presence why) {
  server_.disconnect(player.id);
  player.address.clear();
  player.presence = why;
  // Before the start it has no hero, and its seat is free for anyone.
  if (phase_ == Phase::waiting)
    std::erase_if(players_, [](const Player& other) { return other.address.empty(); });
}

void GameServer::lose(std::string_view address) {
  if (Player* player = find_player(address)) remove(*player, Presence::lost);
}

void GameServer::give_up_on(std::string_view address) {
  if (Player* player = find_player(address)) remove(*player, Presence::gone);
}

void GameServer::send(std::string_view address, const GameMessage& message) {
  if (!address.empty()) outgoing_.push_back({std::string(address), to_datagram(message)});
}

void GameServer::queue_packets() {
  for (const Player& player : players_) {
    server_.take_packets(player.id, packets_);
    for (const hp::Packet& packet : packets_) outgoing_.push_back({player.address, to_datagram(packet)});
  }
}

std::vector<Addressed> GameServer::take_outgoing() {
  queue_packets();
  return std::exchange(outgoing_, {});
}

}  // namespace hindsight::game
