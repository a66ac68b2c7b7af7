#include <cmath>
#include <utility>

#include <hindsight/prediction.hpp>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/game_events.hpp"
#include "prediction/abilities/side.hpp"
#include "prediction/abilities/tasks.hpp"
#include "prediction/actors/slot_value.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction {

using detail::Running;
using detail::Side;

Activation::Activation(Side& side, const Running& running)
    : side_(&side),
      serial_(running.serial),
      actor_(running.actor->id),
      ability_(running.ability),
      key_(running.key) {}

Running* Activation::running() const {
  if (const detail::Actor* actor = side_->world.find(actor_)) {
    for (const auto& running : actor->running) {
      if (running->serial == serial_) return running.get();
    }
  }
  return nullptr;
}

bool Activation::is_active() const { return running() != nullptr; }
bool Activation::is_controlled() const { return peer().controls(actor_); }
Peer& Activation::peer() const { return side_->peer; }
Client* Activation::client() const { return side_->is_server() ? nullptr : static_cast<Client*>(&peer()); }
Server* Activation::server() const { return side_->is_server() ? static_cast<Server*>(&peer()) : nullptr; }

GameEvent Activation::event() const {
  const Running* self = running();
  return self != nullptr ? self->event : GameEvent();
}

bool Activation::commit(Site site) const {
  const Side::GameCall game_call(*side_);
  Running* self = running();
  if (self == nullptr) return false;
  const bool pays_here = side_->is_server() || detail::is_client_key(side_->key_in_scope());
  if (pays_here && detail::check_payment(*side_, *self->actor, ability_, self->level) != Refusal::none) {
    cancel();
    return false;
  }
  // What a client cannot predict, such as a cost that is damage, it leaves to the server.
  const auto pay = [&](EffectId effect, const auto& values) {
    if (effect != EffectId::none) apply(effect, actor_, values ? values(peer(), actor_) : Values(), site);
  };
  pay(self->definition->cost, self->definition->cost_values);
  pay(self->definition->cooldown, self->definition->cooldown_values);
  return true;
}

Result<Handle> Activation::apply(EffectId effect, Site site) const { return apply(effect, actor_, 1, site); }

Result<Handle> Activation::apply(EffectId effect, ActorId target, double magnitude, Site site) const {
  Running* self = running();
  if (self == nullptr) return Refusal::ended;
  return side_->apply(effect, target, {.magnitude = magnitude}, true, self, site);
}

Result<Handle> Activation::apply(EffectId effect, ActorId target, const Values& values, Site site) const {
  Running* self = running();
  if (self == nullptr) return Refusal::ended;
  return side_->apply(effect, target, values, false, self, site);
}

Result<Handle> Activation::predict(ActionId action, std::function<void()> undo, Site site) const {
  const Refusal refusal = detail::check_tasks_allowed(running());
  if (refusal == Refusal::none)
    return side_->predict(action, {actor_, ability_, key_}, std::move(undo), site);
  return refusal == Refusal::ended
             ? refusal
             : side_->skip(actor_, detail::name_in(side_->rules, action), refusal, site);
}

Refusal Activation::send_event(ActorId target, GameEvent event) const {
  const Running* self = running();
  if (self == nullptr) return Refusal::ended;
  if (event.instigator == ActorId::none) event.instigator = actor_;
  const detail::Actor* found = side_->world.find(target);
  const bool owner_sends_it_too =
      found != nullptr && found->owner == self->actor->owner && detail::runs_on_both_sides(*self->definition);
  return detail::deliver_event(*side_, target, event,
                               owner_sends_it_too ? Forwarding::forbidden : Forwarding::allowed);
}

Result<Key> Activation::chain(AbilityId ability) const {
  if (!is_active()) return Refusal::ended;
  // The client does not run a server-only ability, so for those the server starts the next one.
  const bool server_only = side_->rules.find(ability_)->policy == NetPolicy::server_only;
  if (!is_controlled() && !server_only) return Refusal::not_controlled;
  return peer().activate(actor_, ability);
}

void Activation::end() const {
  if (Running* self = running()) side_->end(*self, false, detail::EndedBy::this_side);
}

void Activation::cancel() const {
  Running* self = running();
  if (self != nullptr && side_->may_cancel(*self)) side_->end(*self, true, detail::EndedBy::this_side);
}

Result<TaskId> Activation::wait_delay(double seconds, Step then) const {
  Running* self = running();
  if (const Refusal refusal = detail::check_tasks_allowed(self); refusal != Refusal::none) return refusal;
  if (std::isnan(seconds)) return Refusal::bad_value;
  self->tasks.push_back({.id = side_->next_task(),
                         .due_at = side_->now - side_->lateness + seconds,
                         .on_due = std::move(then),
                         .waited = self->waited + seconds});
  return self->tasks.back().id;
}

Result<TaskId> Activation::wait_event(TagId tag, EventListener then) const {
  Running* self = running();
  if (const Refusal refusal = detail::check_tasks_allowed(self); refusal != Refusal::none) return refusal;
  if (side_->rules.find(tag) == nullptr) return Refusal::not_defined;
  self->tasks.push_back({.id = side_->next_task(), .event = tag, .on_event = std::move(then)});
  return self->tasks.back().id;
}

Result<TaskId> Activation::target_under_cursor(Listener then, Wait wait) const {
  const auto pick = [this] {
    const auto& cursor = side_->settings.hooks.cursor;
    const std::optional<Hit> hit = cursor ? cursor(actor_) : std::nullopt;
    return hit ? SlotValue{.targets = {*hit}} : SlotValue{.cancelled = true};
  };
  return pick_target(pick, std::move(then), std::move(wait));
}

Result<TaskId> Activation::pick_target(const std::function<SlotValue()>& pick, Listener then,
                                       Wait wait) const {
  return exchange(Slot::target, pick, std::move(then), std::move(wait));
}

Result<TaskId> Activation::sync(Step then, Wait wait) const {
  const auto go_on = [next = std::move(then)](Activation self, const SlotValue&) {
    if (next) next(self);
  };
  return exchange(Slot::sync, [] { return SlotValue{}; }, go_on, std::move(wait));
}

Result<TaskId> Activation::exchange(Slot slot, const std::function<SlotValue()>& pick, Listener then,
                                    Wait wait) const {
  if (!is_controlled()) return wait_signal(slot, std::move(then), std::move(wait));
  if (const Refusal refusal = detail::check_tasks_allowed(running()); refusal != Refusal::none)
    return refusal;
  const Refusal refusal = send(slot, pick(), [&](Activation self, const SlotValue& value) {
    if (value.cancelled) {
      detail::give_up(self, wait.otherwise);
    } else if (then) {
      then(self, value);
    }
  });
  if (refusal != Refusal::none) return refusal;
  return TaskId::none;
}

Result<TaskId> Activation::wait_signal(Slot slot, Listener then, Wait wait) const {
  const Side::GameCall game_call(*side_);
  Running* self = running();
  if (const Refusal refusal = detail::check_tasks_allowed(self); refusal != Refusal::none) return refusal;
  const TaskId task = detail::add_listener(*side_, *self, slot, std::move(then), std::move(wait), true);
  detail::deliver_stored(*side_, *self, task);
  return task;
}

Result<TaskId> Activation::wait_input_release(Listener then, Wait wait) const {
  return wait_signal(Slot::input_released, std::move(then), std::move(wait));
}

void Activation::stop(TaskId task) const {
  if (Running* self = running()) detail::stop_task(*side_, *self, task);
}

Refusal Activation::send(Slot slot, SlotValue value, const Listener& then) const {
  const Running* self = running();
  if (const Refusal refusal = detail::check_tasks_allowed(self); refusal != Refusal::none) return refusal;
  if (!self->actor->controlled) return Refusal::not_controlled;
  if (detail::check_value(side_->rules, value) != Drop::none) return Refusal::bad_value;
  const Window window = side_->send_value(*self, slot, value);
  if (then) then(*this, value);
  return Refusal::none;
}

Result<TaskId> Activation::listen(Slot slot, Listener then, Wait wait) const {
  Running* self = running();
  if (const Refusal refusal = detail::check_tasks_allowed(self); refusal != Refusal::none) return refusal;
  return detail::add_listener(*side_, *self, slot, std::move(then), std::move(wait), false);
}

bool Activation::deliver_stored(TaskId task) const {
  Running* self = running();
  return self != nullptr && detail::deliver_stored(*side_, *self, task);
}

const SlotValue* Activation::stored(Slot slot) const {
  Running* self = running();
  return self != nullptr && self->slot(slot) ? &*self->slot(slot) : nullptr;
}

void Activation::consume(Slot slot) const {
  if (Running* self = running()) detail::consume_slot(*side_, *self, slot);
}

void Activation::reset(Listeners listeners) const {
  Running* self = running();
  if (self == nullptr) return;
  for (std::size_t i = 0; i < detail::kSlots; ++i) detail::consume_slot(*side_, *self, static_cast<Slot>(i));
  if (listeners == Listeners::keep) return;
  for (std::size_t i = self->tasks.size(); i-- > 0;) {
    if (self->tasks[i].slot) detail::stop_task(*side_, *self, self->tasks[i].id);
  }
}

}  // namespace hindsight::prediction
