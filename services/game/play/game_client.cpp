#include "services/game/play/game_client.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "services/game/bugs/bugs.hpp"

namespace hindsight::game {

GameClient::GameClient(const ClientPlan& plan, EventSink* sink)
    : name_(plan.name),
      kit_(fault_of(plan.bug)),
      bot_(kit_.rules, plan.seed, plan.mash),
      client_(kit_.rules.book, name_, settings(sink)) {
  join();
}

hp::Settings GameClient::settings(EventSink* sink) {
  hp::Hooks hooks = screen_hooks(kit_.rules);
  hooks.cursor = [this](hp::ActorId) { return bot_.cursor(); };
  hooks.on_verdict = [this](const hp::Verdict& verdict) {
    ++(verdict.reason == hp::Refusal::none ? result_.confirmed : result_.rejected);
    if (verdict.reason != hp::Refusal::none) bot_.hold_back(client_, verdict.ability);
  };
  return {.sink = sink, .hooks = std::move(hooks), .max_packet_bytes = kPacketBytes};
}

void GameClient::join() {
  phase_ = Phase::joining;
  client_.reconnect();
  send({Kind::join, name_});
}

void GameClient::lose_server() {
  phase_ = Phase::joining;
  client_.disconnect();
  hero_ = hp::ActorId::none;
  arrived_.clear();
  outgoing_.clear();
}

bool GameClient::receive(std::string_view bytes) {
  std::optional<GameMessage> message = read_message(bytes);
  if (!message || phase_ == Phase::over) return false;
  switch (message->kind) {
    case Kind::play: {
      std::optional<hp::Packet> packet = hp::decode(message->text);
      if (packet) arrived_.push_back(std::move(*packet));
      return packet.has_value();
    }
    case Kind::welcome:
      result_.joined = true;
      phase_ = Phase::waiting;
      return true;
    case Kind::start:
      phase_ = Phase::playing;
      return true;
    case Kind::stop:
      phase_ = Phase::stopping;
      return true;
    case Kind::compare:
      servers_state_ = std::move(message->values);
      return true;
    case Kind::leave:
      result_.dismissal = std::move(message->text);
      dismissed_ = true;
      return true;
    default:
      return false;
  }
}

void GameClient::tick(double now) {
  if (phase_ == Phase::over) return;
  client_.tick(now);
  kit_.inbox(arrived_);
  for (const hp::Packet& packet : arrived_) client_.receive(packet);
  arrived_.clear();
  if (!client_.mismatch().empty()) {
    result_.dismissal = client_.mismatch();
    dismissed_ = true;
  }
  act();

  if (servers_state_) {
    kit_.observe(client_, "end");
    // Effects may be summed in another order here.
    const auto is_close = [](double left, double right) { return std::abs(left - right) < 1e-9; };
    result_.agreed =
        std::ranges::equal(*std::exchange(servers_state_, std::nullopt), kit_.summarise(client_), is_close);
    send({*result_.agreed ? Kind::agree : Kind::disagree});
  }
  if (dismissed_) {
    // After a match that settled, the recording should end on the state that was compared.
    if (!result_.agreed) client_.disconnect();
    phase_ = Phase::over;
  }
}

hp::ActorId GameClient::find_hero() const {
  for (const hp::ActorId actor : client_.actors()) {
    if (client_.controls(actor)) return actor;
  }
  return hp::ActorId::none;
}

void GameClient::act() {
  if (hero_ == hp::ActorId::none) hero_ = find_hero();
  bot_.release_buttons(client_, hero_);
  if (phase_ == Phase::playing && hero_ != hp::ActorId::none) {
    bot_.play(client_, hero_);
    if (client_.now() >= observe_at_) {
      observe_at_ = client_.now() + kObserveEvery;
      kit_.observe(client_);
    }
  } else if (phase_ == Phase::stopping && client_.pending_keys() == 0 && client_.running(hero_) == 0) {
    phase_ = Phase::idle;
    send({Kind::idle});
  }
}

void GameClient::send(const GameMessage& message) {
  queue_packets();
  outgoing_.push_back(to_datagram(message));
}

void GameClient::queue_packets() {
  client_.take_packets(packets_);
  kit_.outbox(packets_);
  for (const hp::Packet& packet : packets_) outgoing_.push_back(to_datagram(packet));
}

std::vector<Datagram> GameClient::take_outgoing() {
  queue_packets();
  return std::exchange(outgoing_, {});
}

ClientResult GameClient::result() const {
  ClientResult result = result_;
  result.screen = kit_.rules.screen;
  return result;
}

}  // namespace hindsight::game
