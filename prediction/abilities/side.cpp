#include "prediction/abilities/side.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/tasks.hpp"
#include "prediction/actors/attribute_math.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

bool is_of(const Running& running, AbilityId ability) {
  return ability == AbilityId::none || running.ability == ability;
}

}  // namespace

std::size_t count_running(const Actor& actor, AbilityId ability) {
  return std::ranges::count_if(actor.running,
                               [ability](const auto& running) { return is_of(*running, ability); });
}

Running* find_running(Actor* actor, AbilityId ability, Key key) {
  if (actor == nullptr) return nullptr;
  for (const auto& running : actor->running) {
    if (running->ability == ability && same_key(running->key, key)) return running.get();
  }
  return nullptr;
}

Side::Side(Peer& owner, const Rulebook& rulebook, Settings chosen, std::string_view name, bool plays_cues)
    : peer(owner),
      rules(rulebook),
      settings(std::move(chosen)),
      journal(rules, settings.sink, name),
      world(rules, journal, plays_cues) {}

void Side::leave() {
  assert(call_depth_ > 0);
  if (call_depth_ == 1) {
    std::vector<PlayedCue>& cues = world.played_cues();
    // A hook or a destructor may call in again, and add to any of these lists.
    while (!cues.empty() || !ended_.empty() || !revoked_.empty()) {
      for (std::size_t i = 0; settings.hooks.on_cue && i < cues.size(); ++i)
        settings.hooks.on_cue(PlayedCue(cues[i]));
      cues.clear();
      std::exchange(revoked_, {}).clear();
      while (!ended_.empty()) {
        std::unique_ptr<Running> running = std::move(ended_.back());
        ended_.pop_back();
        running->own_instance.reset();
        running->tasks.clear();
        spare_.push_back(std::move(running));
      }
    }
    world.erase_despawned();
  }
  --call_depth_;
}

void Side::tick(double time) {
  const GameCall game_call(*this);
  if (time > now && std::isfinite(time)) now = time;
  journal.begin_frame(now);
  advance();
  // A task that starts in this frame waits for the next, so that a delay of 0 cannot loop.
  const auto newest = static_cast<TaskId>(tasks_);
  for (auto& [id, actor] : world.actors()) run_due_tasks(*this, actor, newest);
}

Result<Handle> Side::apply(EffectId effect, ActorId target, double magnitude, AbilityId source, Site site) {
  const GameCall game_call(*this);
  Actor* actor = world.find(target);
  const Effect* definition = rules.find(effect);
  if (actor == nullptr) return Refusal::unknown_actor;
  if (definition == nullptr) return Refusal::not_defined;
  if (!can_scale(*definition, magnitude)) return Refusal::bad_value;
  return apply_checked(*actor,
                       {.effect = effect,
                        .key = key_in_scope(),
                        .magnitude = magnitude,
                        .expires_at = definition->duration > 0 ? now + definition->duration : kForever,
                        .source = source},
                       site);
}

Window Side::enter(Key key) {
  ++call_depth_;
  scope_.push_back(key);
  return {*this, key};
}

std::uint16_t Side::innermost_window() const {
  const auto found = std::find_if(scope_.rbegin(), scope_.rend(), is_client_key);
  return found != scope_.rend() ? found->number : 0;
}

void Side::close_window() {
  const Key key = scope_.back();
  scope_.pop_back();
  if (is_client_key(key)) {
    journal.window_closed(key);
    on_window_closed(key);
  }
  leave();
}

Instance* Side::instance_for(Running& running) {
  const Ability& definition = *running.definition;
  if (!definition.make || definition.instancing == Instancing::non_instanced) return nullptr;
  std::unique_ptr<Instance>& holder = definition.instancing == Instancing::per_execution
                                          ? running.own_instance
                                          : find_grant(*running.actor, running.ability)->instance;
  if (!holder) holder = definition.make();
  return holder.get();
}

void Side::start(Actor& actor, AbilityId ability, Key key) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Running>());
  Running& running = *actor.running.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  running.serial = ++activations_;
  running.active = true;
  running.actor = &actor;
  running.ability = ability;
  running.definition = rules.find(ability);
  running.key = key;
  running.instance = instance_for(running);
  journal.started(running);
  if (running.instance != nullptr) {
    running.instance->run(handle_of(running));
  } else if (running.definition->run) {
    running.definition->run(handle_of(running));
  }
}

void Side::end(Running& running, bool cancelled, EndedBy by) {
  if (!running.active) return;
  const GameCall game_call(*this);
  running.active = false;
  auto& siblings = running.actor->running;
  const auto place = std::ranges::find(siblings, &running, &std::unique_ptr<Running>::get);
  ended_.push_back(std::move(*place));
  siblings.erase(place);

  for (const Task& task : running.tasks) {
    if (task.slot) journal.slot_event(SlotEvent::abandoned, running, *task.slot);
  }
  running.slots.fill(std::nullopt);
  journal.ended(running, cancelled, by == EndedBy::other_side);
  if (by == EndedBy::this_side && runs_on_both_sides(*running.definition)) send_end(running, cancelled);
  if (running.instance != nullptr) running.instance->on_end(handle_of(running), cancelled);
}

void Side::cancel(Actor& actor, AbilityId ability, EndedBy by) {
  const GameCall game_call(*this);
  // The list is copied first, so that activations which these start as they end are not cancelled too.
  std::vector<Running*> to_cancel;
  for (const auto& running : actor.running) {
    if (is_of(*running, ability)) to_cancel.push_back(running.get());
  }
  for (Running* running : to_cancel) end(*running, true, by);
}

void Side::grant(Actor& actor, AbilityId ability) {
  actor.grants.push_back({ability});
  journal.granted(actor, ability);
}

void Side::revoke(Actor& actor, AbilityId ability) {
  const GameCall game_call(*this);
  const auto grant = std::ranges::find(actor.grants, ability, &Grant::ability);
  if (grant == actor.grants.end()) return;
  revoked_.push_back(std::move(grant->instance));
  actor.grants.erase(grant);
  cancel(actor, ability, EndedBy::this_side);
}

void Side::despawn(Actor& actor) {
  const GameCall game_call(*this);
  // The actor is marked first, so that nothing can be started on it or applied to it by the abilities that
  // end.
  actor.alive = false;
  for (Grant& grant : actor.grants) revoked_.push_back(std::move(grant.instance));
  actor.grants.clear();
  cancel(actor, AbilityId::none, EndedBy::both_sides);
  world.despawn(actor);
}

}  // namespace hindsight::prediction::detail
