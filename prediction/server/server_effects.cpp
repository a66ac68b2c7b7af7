// The server's effects, which are the real thing, and the actions that it shows to other clients.

#include <algorithm>
#include <cmath>
#include <utility>

#include "prediction/actors/attribute_math.hpp"
#include "prediction/server/server_side.hpp"

namespace hindsight::prediction::detail {
namespace {

// The server keeps this many cues of each actor to replicate. A client that falls further behind misses the
// oldest.
constexpr std::size_t kRecentCues = 32;
// After a long pause, periods are made up for over several frames.
constexpr int kMaxPeriodsInFrame = 1000;

void extend(ActiveEffect& effect, double until) {
  if (until > effect.expires_at) effect.duration += until - std::exchange(effect.expires_at, until);
}

void refresh_stacks(Actor& target, ActiveEffect& newest) {
  for (ActiveEffect& older : target.effects) {
    if (older.effect != newest.effect) continue;
    extend(older, newest.expires_at);
    extend(newest, older.expires_at);
  }
}

}  // namespace

Refusal ServerSide::apply_checked(Actor& target, ActiveEffect&& effect, const Running* /*ends_with*/,
                                  Site site) {
  if (is_nested_too_deep()) return Refusal::too_many;
  effect.origin = Origin::authority;
  effect.order = ++effects_applied_;
  if (is_instant(*rules.find(effect.effect))) {
    execute(target, effect, site);
  } else {
    add_stack(target, std::move(effect), site);
  }
  return Refusal::none;
}

void ServerSide::add_stack(Actor& target, ActiveEffect&& effect, Site site) {
  const Effect& definition = *rules.find(effect.effect);
  const auto oldest = std::ranges::find(target.effects, effect.effect, &ActiveEffect::effect);
  const std::ptrdiff_t limit = definition.stacking.limit;
  const bool is_full =
      limit != 0 && std::ranges::count(target.effects, effect.effect, &ActiveEffect::effect) >= limit;
  const Handle replaced = is_full ? oldest->handle : Handle::none;
  // Were the period to start again, a stack that is replaced often enough would never tick.
  if (is_periodic(definition))
    effect.next_period_at = is_full ? oldest->next_period_at : now - lateness + definition.period;
  if (definition.stacking.refresh) refresh_stacks(target, effect);
  world.add(target, std::move(effect), site);
  if (is_full) world.remove(target, replaced, RemovalCause::removed);
  raise_version(target);
}

void ServerSide::execute(Actor& target, const ActiveEffect& effect, Site site) {
  const Effect& definition = *rules.find(effect.effect);
  Execution execution{target.id, effect.effect, effect.instigator, std::move(changes_), effect.magnitude};
  execution.changes.clear();
  for (std::size_t i = 0; i < definition.modifiers.size(); ++i) {
    const Change& change = definition.modifiers[i];
    execution.changes.push_back({change.attribute, change.op, amount_of(effect, definition, i)});
  }
  const Nested nested(*this);
  if (settings.hooks.before_execute) {
    settings.hooks.before_execute(execution);
    if (!target.alive) return;
    std::erase_if(execution.changes, [](const Change& change) { return !std::isfinite(change.value); });
    if (!std::isfinite(execution.magnitude)) execution.magnitude = effect.magnitude;
  }
  world.execute(target, effect, execution.changes, site);
  raise_version(target);
  for (const CueId id : definition.cues) {
    if (is_periodic(definition) || rules.find(id) == nullptr) continue;
    PlayedCue cue = cue_of(target, effect, id, CuePhase::executed);
    cue.magnitude = execution.magnitude;
    if (target.recent_cues.size() == kRecentCues) target.recent_cues.erase(target.recent_cues.begin());
    target.recent_cues.push_back({target.version, cue, effect.key});
    world.play(target, cue, effect.key);
  }
  if (settings.hooks.after_execute) settings.hooks.after_execute(execution);
  changes_ = std::move(execution.changes);
}

// The hooks of a tick may add and remove effects, so each is looked up afresh.
void ServerSide::run_periods(Actor& actor) {
  const auto is_due = [this](const ActiveEffect& effect) {
    return effect.next_period_at <= std::min(now, effect.expires_at) + kTimeSlack;
  };
  std::vector<Handle> due;
  for (const ActiveEffect& effect : actor.effects) {
    if (is_due(effect)) due.push_back(effect.handle);
  }
  for (const Handle handle : due) {
    for (int count = 0; count < kMaxPeriodsInFrame; ++count) {
      const auto effect = std::ranges::find(actor.effects, handle, &ActiveEffect::handle);
      if (effect == actor.effects.end() || !is_due(*effect)) break;
      effect->next_period_at += rules.find(effect->effect)->period;
      ActiveEffect tick = *effect;
      tick.handle = world.next_handle();
      tick.key = {};
      tick.order = ++effects_applied_;
      execute(actor, tick, {});
    }
  }
}

void ServerSide::advance() {
  const auto has_expired = [this](const ActiveEffect& effect) {
    return effect.expires_at <= now + kTimeSlack && effect.next_period_at > effect.expires_at + kTimeSlack;
  };
  for (auto& [id, actor] : world.actors()) {
    run_periods(actor);
    if (world.remove_if(actor, RemovalCause::expired, has_expired)) raise_version(actor);
  }
}

Refusal ServerSide::dispel(Actor& actor, Dispel which, Site /*site*/) {
  const auto is_taken = [&](const ActiveEffect& effect) { return which.takes(world, effect); };
  if (!world.remove_if(actor, RemovalCause::removed, is_taken)) return Refusal::not_defined;
  // A client works a refresh out from the newest stack, which may just have gone. So the rest are sent again.
  for (std::size_t i = 0; i < actor.effects.size(); ++i) {
    if (rules.find(actor.effects[i].effect)->stacking.refresh)
      actor.versions.each_effect[i] = actor.version + 1;
  }
  raise_version(actor);
  return Refusal::none;
}

void ServerSide::release(const Running& ended) {
  for (const auto& [id, handle] : ended.bound) {
    if (Actor* target = world.find(id)) dispel(*target, {.handle = handle}, {});
  }
  // No client says when it finishes one.
  actions.finish_endless(name_of(ended));
}

Result<Handle> ServerSide::begin_action(LiveAction action, Site /*site*/) {
  const Actor* actor = world.find(action.by.actor);
  if (actor == nullptr) return Refusal::unknown_actor;
  const Action& definition = *rules.find(action.action);
  const bool plays_here = settings.listen_server && actor->controlled;
  const bool would_never_end =
      !plays_here && action.by.ability == AbilityId::none && definition.duration == kForever;
  if (definition.undo_on == UndoOn::resolve || would_never_end) return Refusal::wrong_side;
  const Handle handle = action.handle = world.next_handle();
  if (!plays_here) action.undo = nullptr;
  actions.add(std::move(action));
  if (!plays_here) return Refusal::wrong_side;
  return handle;
}

}  // namespace hindsight::prediction::detail
