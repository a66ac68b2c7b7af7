#include <algorithm>
#include <utility>

#include <hindsight/prediction/peer.hpp>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/game_events.hpp"
#include "prediction/abilities/side.hpp"
#include "prediction/abilities/tasks.hpp"
#include "prediction/actors/attribute_math.hpp"

namespace hindsight::prediction {

using detail::Actor;
using detail::Side;

namespace {

Refusal dispel_from(Side& side, ActorId id, const detail::Dispel& which, Site site) {
  const Side::GameCall game_call(side);
  Actor* actor = side.world.find(id);
  return actor != nullptr ? side.dispel(*actor, which, site) : Refusal::unknown_actor;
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
  return side_->activate(*found, ability, forwarding, {});
}

Refusal Peer::can_activate(ActorId actor, AbilityId ability) const {
  const Side::GameCall game_call(*side_);
  Actor* found = side_->world.find(actor);
  return found != nullptr ? detail::check_activation(*side_, *found, ability).refusal
                          : Refusal::unknown_actor;
}

void Peer::cancel(ActorId actor, AbilityId ability) {
  if (Actor* found = side_->world.find(actor))
    side_->cancel_if(*found,
                     [ability](const detail::Running& running) { return detail::is_of(running, ability); });
}

void Peer::cancel_tagged(ActorId actor, TagId tag) {
  if (Actor* found = side_->world.find(actor)) side_->cancel_tagged(*found, tag);
}

Refusal Peer::send_event(ActorId actor, const GameEvent& event) {
  return detail::deliver_event(*side_, actor, event, Forwarding::allowed);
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

Result<Handle> Peer::apply(EffectId effect, ActorId target, const Values& values, Site site) {
  return side_->apply(effect, target, values, false, nullptr, site);
}

Result<Handle> Peer::apply(EffectId effect, ActorId target, double magnitude, Site site) {
  return side_->apply(effect, target, {.magnitude = magnitude}, true, nullptr, site);
}

Refusal Peer::remove(ActorId actor, Handle effect) {
  if (side_->is_server()) return dispel_from(*side_, actor, {.handle = effect}, {});
  const auto all = effects(actor);
  const auto found = std::ranges::find(all, effect, &ActiveEffect::handle);
  return side_->skip(actor, detail::name_in(rules(), found != all.end() ? found->effect : EffectId::none),
                     Refusal::removal, {});
}

Refusal Peer::remove(ActorId actor, TagId tag) {
  if (side_->is_server()) return dispel(actor, tag);
  return side_->skip(actor, detail::name_in(rules(), tag), Refusal::removal, {});
}

Refusal Peer::dispel(ActorId actor, TagId tag, Site site) {
  return dispel_from(*side_, actor, {.tag = tag}, site);
}

Refusal Peer::dispel(ActorId actor, EffectId effect, std::size_t stacks, Site site) {
  return dispel_from(*side_, actor, {.effect = effect, .most = stacks}, site);
}

Result<Handle> Peer::predict(ActionId action, ActorId actor, std::function<void()> undo, Site site) {
  return side_->predict(action, {actor}, std::move(undo), site);
}

void Peer::finish(Handle action) {
  const Side::GameCall game_call(*side_);
  side_->actions.finish(action);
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

std::size_t Peer::stacks(ActorId actor, EffectId effect) const {
  return std::ranges::count(effects(actor), effect, &ActiveEffect::effect);
}

double Peer::cooldown_left(ActorId actor, AbilityId ability) const {
  const Ability* definition = rules().find(ability);
  double left = 0;
  for (const ActiveEffect& effect : effects(actor)) {
    if (definition != nullptr && effect.effect == definition->cooldown)
      left = std::max(left, effect.expires_at - now());
  }
  return left;
}

int Peer::level(ActorId actor, AbilityId ability) const {
  Actor* found = side_->world.find(actor);
  const detail::Grant* grant = found != nullptr ? detail::find_grant(*found, ability) : nullptr;
  return grant != nullptr ? grant->level : 0;
}

std::span<const Activity> Peer::activities(ActorId actor) const {
  const Actor* found = side_->world.find(actor);
  return found != nullptr ? std::span(found->activities) : std::span<const Activity>();
}

std::size_t Peer::running(ActorId actor, AbilityId ability) const {
  const Actor* found = side_->world.find(actor);
  if (found == nullptr) return 0;
  if (side_->is_server() || found->controlled) return detail::count_running(*found, ability);
  return std::ranges::count_if(found->activities, [ability](const Activity& activity) {
    return activity.action == ActionId::none && (ability == AbilityId::none || activity.ability == ability);
  });
}

Key Peer::key_in_scope() const { return side_->key_in_scope(); }

void Peer::observe(ActorId actor, std::span<const Reading> shown, std::string_view sync) {
  const Actor* found = side_->world.find(actor);
  if (found == nullptr || found->version == 0) return;
  // The server may still have an effect that has run out here.
  const bool ahead = !sync.empty() && std::ranges::any_of(found->known, [](const detail::KnownEffect& known) {
    return known.showing != detail::KnownEffect::Showing::yes;
  });
  side_->journal.observed(*found, shown, sync, ahead);
}

}  // namespace hindsight::prediction
