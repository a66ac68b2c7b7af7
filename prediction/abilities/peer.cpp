#include <utility>

#include <hindsight/prediction/peer.hpp>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/side.hpp"
#include "prediction/abilities/tasks.hpp"
#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction {

using detail::Actor;
using detail::Side;

namespace {

template <class Predicate>
Refusal remove_effects(Side& side, ActorId id, Predicate matches) {
  const Side::GameCall game_call(side);
  if (!side.is_server()) return Refusal::removal;
  Actor* actor = side.world.find(id);
  if (actor == nullptr) return Refusal::unknown_actor;
  if (!side.world.remove_if(*actor, RemovalCause::removed, matches)) return Refusal::not_defined;
  ++actor->version;
  return Refusal::none;
}

}  // namespace

Window::~Window() { side_.close_window(); }

Peer::Peer(std::unique_ptr<Side> side) : side_(std::move(side)) {}
Peer::~Peer() = default;

void Peer::tick(double now) { side_->tick(now); }
double Peer::now() const { return side_->now; }

Result<Key> Peer::activate(ActorId actor, AbilityId ability, Forwarding forwarding) {
  const Side::GameCall game_call(*side_);
  Actor* found = side_->world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  if (!side_->is_server() && !found->controlled) return Refusal::not_controlled;
  if (detail::find_grant(*found, ability) == nullptr) return Refusal::not_granted;
  if (side_->is_too_deep()) return Refusal::too_many;
  return side_->activate(*found, ability, forwarding);
}

Refusal Peer::can_activate(ActorId actor, AbilityId ability) const {
  const Side::GameCall game_call(*side_);
  Actor* found = side_->world.find(actor);
  return found != nullptr ? detail::check_activation(*side_, *found, ability).refusal
                          : Refusal::unknown_actor;
}

void Peer::cancel(ActorId actor, AbilityId ability) {
  if (Actor* found = side_->world.find(actor)) side_->cancel(*found, ability, detail::EndedBy::this_side);
}

bool Peer::signal(ActorId actor, AbilityId ability, Slot slot, Vec3 vector) {
  const Side::GameCall game_call(*side_);
  const Actor* found = side_->world.find(actor);
  if (found == nullptr) return false;
  std::vector<detail::Running*> waiting;
  for (const auto& running : found->running) {
    if (running->ability == ability && detail::is_listening(*running, slot)) waiting.push_back(running.get());
  }
  bool heard = false;
  for (detail::Running* running : waiting) {
    side_->handle_of(*running).send(slot, {.vector = vector}, [&](Activation, const SlotValue& value) {
      heard = true;
      detail::deliver_to_listeners(*side_, *running, slot, value);
    });
  }
  return heard;
}

Result<Handle> Peer::apply(EffectId effect, ActorId target, double magnitude, Site site) {
  return side_->apply(effect, target, magnitude, AbilityId::none, site);
}

Refusal Peer::remove(ActorId actor, Handle effect) {
  return remove_effects(*side_, actor,
                        [effect](const ActiveEffect& active) { return active.handle == effect; });
}

Refusal Peer::remove(ActorId actor, TagId tag) {
  return remove_effects(*side_, actor,
                        [&](const ActiveEffect& active) { return side_->world.gives_tag(active, tag); });
}

const Rulebook& Peer::rules() const { return side_->rules; }

std::vector<ActorId> Peer::actors() const {
  std::vector<ActorId> ids;
  for (const auto& [id, actor] : side_->world.actors()) {
    if (actor.alive && actor.version != 0) ids.push_back(id);
  }
  return ids;
}

std::string_view Peer::name(ActorId actor) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr ? std::string_view(found->name) : std::string_view();
}

bool Peer::controls(ActorId actor) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr && found->controlled;
}

double Peer::base(ActorId actor, AttributeId attribute) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr && rules().find(attribute) != nullptr ? found->bases[detail::index_of(attribute)]
                                                                : 0;
}

double Peer::value(ActorId actor, AttributeId attribute) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr ? detail::current_value(rules(), *found, attribute) : 0;
}

bool Peer::has_tag(ActorId actor, TagId tag) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr && side_->world.has_tag(*found, tag);
}

std::span<const ActiveEffect> Peer::effects(ActorId actor) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr ? std::span(found->effects) : std::span<const ActiveEffect>();
}

std::size_t Peer::running(ActorId actor, AbilityId ability) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr ? detail::count_running(*found, ability) : 0;
}

Key Peer::key_in_scope() const { return side_->key_in_scope(); }

void Peer::observe(ActorId actor, std::span<const Reading> shown, std::string_view sync) {
  const Actor* found = side_->world.find(actor);
  if (found != nullptr && found->version != 0) side_->journal.observed(*found, shown, sync);
}

}  // namespace hindsight::prediction
