#include "prediction/abilities/side.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/tasks.hpp"
#include "prediction/actors/attribute_math.hpp"
#include "prediction/effects/change_hooks.hpp"
#include "prediction/keys/key_order.hpp"

namespace hindsight::prediction::detail {
namespace {

bool is_tagged(const Rulebook& rules, const Running& running, TagId query) {
  return std::ranges::any_of(running.definition->tags, [&](TagId tag) { return rules.matches(tag, query); });
}

// An ability's code runs on both sides, so a client's call may be there only for the server's sake.
bool is_left_to_server(const Running* by, Refusal refusal) {
  if (by == nullptr || !runs_on_both_sides(*by->definition)) return false;
  return refusal == Refusal::damage || refusal == Refusal::periodic ||
         (refusal == Refusal::no_key && by->definition->policy == NetPolicy::server_initiated);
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
      digest(digest_of(rules)),
      journal(rules, settings.sink, name),
      world(rules, journal, plays_cues, settings.hooks),
      actions(rules, journal, world) {}

// A hook may call in again, and add to either list.
void Side::tell_game() {
  std::vector<PlayedCue>& cues = world.played_cues();
  for (std::size_t i = 0; settings.hooks.on_cue && i < cues.size(); ++i)
    settings.hooks.on_cue(PlayedCue(cues[i]));
  cues.clear();
  std::vector<Actor*>& marked = world.marked();
  for (std::size_t next = 0; next < marked.size();) {
    Actor& actor = *marked[next++];
    actor.is_marked = false;
    before_change_hooks(actor);
    call_change_hooks(rules, settings.hooks, actor,
                      !is_server() || !settings.listen_server || !actor.controlled);
  }
  marked.clear();
}

void Side::finish_outermost_call() {
  // A hook or a destructor may call in again, and add to any of these lists.
  while (!world.played_cues().empty() || !world.marked().empty() || !ended_.empty() || !revoked_.empty()) {
    tell_game();
    if (!revoked_.empty()) std::exchange(revoked_, {}).clear();
    while (!ended_.empty()) {
      std::unique_ptr<Running> running = std::move(ended_.back());
      ended_.pop_back();
      running->own_instance.reset();
      running->tasks.clear();
      running->bound.clear();
      spare_.push_back(std::move(running));
    }
  }
  world.erase_despawned();
}

void Side::tick(double time) {
  const GameCall game_call(*this);
  if (time > now && std::isfinite(time)) now = time;
  journal.begin_frame(now);
  advance();
  actions.finish_due(now);
  // A task that starts in this frame waits for the next, so that a delay of 0 cannot loop.
  const TaskId newest = newest_task();
  for (auto& [id, actor] : world.actors()) {
    run_due_tasks(*this, actor, newest);
    end_finished(actor);
  }
  after_tasks();
}

Result<Handle> Side::apply(EffectId effect, ActorId target, const Values& values, bool is_bare, Running* by,
                           Site site) {
  const GameCall game_call(*this);
  Actor* actor = world.find(target);
  const Effect* definition = rules.find(effect);
  if (actor == nullptr) return Refusal::unknown_actor;
  if (definition == nullptr) return skip(target, {}, Refusal::not_defined, site);
  const Application application =
      by != nullptr ? Application{effect, values, by->ability, by->actor->id, by->level, is_bare}
                    : Application{.effect = effect, .values = values, .is_bare = is_bare};
  ActiveEffect active{.handle = world.next_handle(), .key = key_in_scope()};
  const Handle handle = active.handle;
  Refusal refusal = evaluate(rules, world, *actor, application, active);
  if (refusal == Refusal::none) {
    if (is_immune(rules, world, *actor, active)) return Refusal::immune;
    if (!is_instant(*definition)) active.expires_at = now - lateness + active.duration;
    const bool is_bound = by != nullptr && definition->ends_with_ability && !is_instant(*definition);
    refusal = apply_checked(*actor, std::move(active), is_bound ? by : nullptr, site);
    if (refusal == Refusal::none && is_bound) by->bound.push_back({target, handle});
  }
  if (refusal == Refusal::none) return handle;
  return is_left_to_server(by, refusal) ? refusal : skip(target, definition->name, refusal, site);
}

Result<Handle> Side::predict(ActionId action, const ActivationName& by, std::function<void()> undo,
                             Site site) {
  const GameCall game_call(*this);
  const Action* definition = rules.find(action);
  if (definition == nullptr) return skip(by.actor, {}, Refusal::not_defined, site);
  const Result<Handle> begun =
      begin_action({.action = action, .by = by, .started_at = now, .undo = std::move(undo)}, site);
  return begun ? begun : skip(by.actor, definition->name, begun.refusal, site);
}

Refusal Side::skip(ActorId actor, std::string_view what, Refusal reason, Site site) {
  if (is_server()) return reason;
  const GameCall game_call(*this);
  const Skipped skipped{actor, what, reason, site};
  journal.skipped(world.find(actor), skipped);
  if (settings.hooks.on_skipped) settings.hooks.on_skipped(skipped);
  return reason;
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

void Side::start(Actor& actor, AbilityId ability, Key key, const GameEvent& event) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Running>());
  Running& running = *actor.running.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  running.serial = static_cast<std::uint64_t>(world.next_handle());
  running.active = true;
  running.actor = &actor;
  running.ability = ability;
  running.definition = rules.find(ability);
  running.key = key;
  running.level = find_grant(actor, ability)->level;
  running.event = event;
  running.started_at = now;
  running.waited = 0;
  running.others_end.reset();
  running.instance = instance_for(running);
  journal.started(running);
  world.mark(actor);
  for (const TagId tag : running.definition->cancels) {
    cancel_if(actor,
              [&](const Running& other) { return &other != &running && is_tagged(rules, other, tag); });
  }
  if (!running.active) return;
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
  world.mark(*running.actor);
  if (cancelled) actions.cancel(name_of(running));
  release(running);
  if (running.instance != nullptr) running.instance->on_end(handle_of(running), cancelled);
}

bool Side::is_finished(const Running& running) const {
  if (!running.others_end) return false;
  const OthersEnd& end = *running.others_end;
  if (is_server() && !end.cancelled && running.definition->ended_by == Authority::server) return false;
  return std::ranges::none_of(running.tasks, [&](const Task& task) {
    const double wait = task.due_at - end.arrived_at - kTimeSlack;
    const bool other_ran_it = task.waited <= end.waited + kTimeSlack && wait <= settings.wait_timeout;
    const bool was_nearly_due = task.id <= end.newest_task && wait <= settings.max_lead;
    return task.is_delay() && (other_ran_it || was_nearly_due);
  });
}

void Side::follow_end(Running& running, const OthersEnd& others_end) {
  if (running.others_end) return;
  running.others_end = others_end;
  if (is_finished(running)) end(running, others_end.cancelled, EndedBy::other_side);
}

void Side::end_finished(Actor& actor) {
  // An ability may end or start others as it ends, so the search begins again each time.
  for (;;) {
    const auto finished =
        std::ranges::find_if(actor.running, [this](const auto& each) { return is_finished(*each); });
    if (finished == actor.running.end()) return;
    end(**finished, (*finished)->others_end->cancelled, EndedBy::other_side);
  }
}

void Side::cancel_matching(Actor& actor, const std::function<bool(const Running&)>& matches, EndedBy by) {
  const GameCall game_call(*this);
  // The list is copied first, so that activations which these start as they end are not cancelled too.
  std::vector<Running*> to_cancel;
  for (const auto& running : actor.running) {
    if (matches(*running)) to_cancel.push_back(running.get());
  }
  for (Running* running : to_cancel) end(*running, true, by);
}

void Side::cancel(Actor& actor, AbilityId ability, EndedBy by) {
  cancel_matching(actor, [ability](const Running& running) { return is_of(running, ability); }, by);
}

void Side::cancel_if(Actor& actor, const std::function<bool(const Running&)>& matches) {
  cancel_matching(
      actor, [&](const Running& running) { return matches(running) && may_cancel(running); },
      EndedBy::this_side);
}

void Side::cancel_tagged(Actor& actor, TagId tag) {
  cancel_if(actor, [&](const Running& running) { return is_tagged(rules, running, tag); });
}

bool Side::may_cancel(const Running& running) const {
  return is_server() || !runs_on_both_sides(*running.definition) ||
         running.definition->cancelled_by == Authority::either_side;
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
  if (!actor.alive) return;
  // The actor goes first, so that nothing can be started on it or applied to it by the abilities that end.
  world.despawn(actor);
  for (Grant& grant : actor.grants) revoked_.push_back(std::move(grant.instance));
  actor.grants.clear();
  cancel(actor, AbilityId::none, EndedBy::both_sides);
  actions.finish_all_of(actor.id);
}

}  // namespace hindsight::prediction::detail
