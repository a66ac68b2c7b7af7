#include "tests/services/game/order_census.hpp"

#include <algorithm>
#include <utility>
#include <variant>

namespace hindsight::game {

void OrderCensus::see(const Event& event) {
  frame_ = event.frame;
  if (const auto* started = std::get_if<event::SourceStarted>(&event.body))
    is_client_ = started->role == Role::client;
  std::visit([this](const auto& body) { on(body); }, event.body);
}

void OrderCensus::land(KeyLife& life) {
  if (std::exchange(life.in_flight, false)) --in_flight_;
}

void OrderCensus::on(const event::WindowOpened& body) {
  if (!is_client_) return;
  count("a key's number used again", keys_.contains(body.key));
  keys_[body.key] = {.issue = ++issues_};
  count("more than 32 keys in flight", ++in_flight_ > 32);
}

void OrderCensus::on(const event::ActivationRequested& body) {
  if (body.key != 0) keys_.at(body.key).unanswered = true;
}

void OrderCensus::on(const event::ActivationConfirmed& body) {
  if (body.server_key) return;
  KeyLife& life = keys_[body.key];
  count("catch-up before confirmed", life.caught_up);
  count("replicated effect before confirmed", life.twin_arrived);
  life.unanswered = false;
}

void OrderCensus::on(const event::ActivationRejected& body) {
  count("rejected with key 0", body.key == 0);
  if (body.key == 0) return;
  KeyLife& life = keys_[body.key];
  count("catch-up before rejected", life.caught_up);
  life.unanswered = false;
  life.rejected = true;
  land(life);
}

void OrderCensus::on(const event::ActivationAccepted& body) { accepted_ = {frame_, body.actor, body.key}; }

void OrderCensus::on(const event::ActivationRefused& body) {
  ++counts_["refused: " + std::string(body.reason.text())];
}

void OrderCensus::on(const event::KeyCaughtUp& body) {
  KeyLife& life = keys_[body.key];
  count("catch-up twice", life.caught_up);
  if (std::exchange(life.caught_up, true)) return;
  count("catch-up after a rejection", life.rejected);
  count("catch-up for a later key first", life.issue < newest_caught_up_);
  count("server's end before catch-up", life.ended_by_server);
  count("state before its acknowledgement", life.twin_arrived && life.twin_in_frame < frame_);
  newest_caught_up_ = std::max(newest_caught_up_, life.issue);
  land(life);
}

void OrderCensus::on(const event::KeySwept& body) {
  count("swept by a disconnect");
  keys_.at(body.key).unanswered = false;
  land(keys_.at(body.key));
}

void OrderCensus::on(const event::AbilityEnded& body) {
  with_data_.erase({body.actor.id(), body.key});
  const bool at_once = accepted_ == std::tuple(frame_, body.actor, body.key);
  count("confirmed and at once cancelled", at_once && body.cancelled && !body.remote);
  if (!is_client_ || body.key == 0 || body.server_key) return;
  KeyLife& life = keys_.at(body.key);
  count("ended on the client before its verdict", life.unanswered && !body.cancelled);
  count("server's end after catch-up", body.remote && life.caught_up);
  life.ended_by_server = body.remote;
}

void OrderCensus::on(const event::EffectRemoved& body) {
  count("a predicted removal", body.key != 0);
  if (body.key != 0) {
    removed_ahead_.insert(body.handle);
  } else {
    removed_ahead_.erase(body.handle);
  }
}

void OrderCensus::on(const event::ActorDestroyed& body) { destroyed_.insert(body.actor.id()); }

void OrderCensus::on(const event::AttributeChanged& body) {
  // A disconnect takes all actors, and so at least two.
  count("an actor hidden and seen again", destroyed_.size() == 1 && destroyed_.contains(body.actor.id()));
  if (destroyed_.contains(body.actor.id())) destroyed_.clear();
}

void OrderCensus::on(const event::EffectApplied& body) {
  count("a predicted removal undone", removed_ahead_.erase(body.handle) != 0);
  if (body.origin != Origin::replicated || body.key == 0 || body.server_key) return;
  KeyLife& life = keys_[body.key];
  life.twin_arrived = true;
  life.twin_in_frame = frame_;
}

void OrderCensus::on(const event::DataReceived& body) {
  with_data_.emplace(body.actor.id(), body.activation);
}

void OrderCensus::on(const event::DataAwaited& body) {
  count(with_data_.contains({body.actor.id(), body.activation}) ? "data before its task"
                                                                : "a task before its data");
}

void OrderCensus::on(const event::SourceStopped& /*body*/) {
  for (const auto& [number, life] : keys_)
    count("a rejection with no catch-up ever", life.rejected && !life.caught_up);
}

}  // namespace hindsight::game
