// Keeps jitter from changing the game. A client times its casts and cooldowns by its own clock, so its calls
// may come a little before the server gets to the same point. The server then waits, and never hurries its
// own timers: a client that lies about the time gains nothing.

#include <algorithm>
#include <utility>

#include "prediction/abilities/tasks.hpp"
#include "prediction/server/server_side.hpp"

namespace hindsight::prediction::detail {
namespace {

// Past these, a client's calls stop waiting, and its keys are acknowledged as they come.
constexpr std::size_t kMostHeldCalls = 1024;
constexpr std::size_t kMostDeferredKeys = 16;
// Well inside the time after which replay takes a key for lost.
constexpr double kLongestDeferral = 2;

// Returns when the soonest of an activation's delays is due.
double next_delay(const Running& running) {
  double due_at = kForever;
  for (const Task& task : running.tasks) {
    if (task.is_delay()) due_at = std::min(due_at, task.due_at);
  }
  return due_at;
}

}  // namespace

void ServerSide::receive_end(Running& running, const Call& call) {
  if (call.cancelled && running.definition->cancelled_by == Authority::server) return;
  follow_end(running, {now, call.waited, call.cancelled, call.cancelled ? TaskId::none : newest_task()});
}

std::optional<double> ServerSide::time_to_wait_for(const Connection& from, const Call& call, Key key,
                                                   double arrived_at) {
  const bool is_data = call.kind == CallKind::data;
  const double latest = arrived_at + (is_data ? kLongestDeferral : settings.max_lead) + kTimeSlack;
  if (now > latest) return std::nullopt;
  if (is_data) return time_for_data(from, call, latest);
  return call.kind == CallKind::request && key ? time_for_request(from, call, latest) : std::nullopt;
}

// A slot holds one value. If the client is a whole step ahead, its next must not replace the one that is
// there.
std::optional<double> ServerSide::time_for_data(const Connection& from, const Call& call, double latest) {
  Running* running = find_shared_activation(from, call);
  if (running == nullptr || !running->slot(call.slot)) return std::nullopt;
  for (const Task& task : running->tasks) {
    if (task.is_delay() && task.waited <= call.waited + kTimeSlack && task.due_at <= latest)
      return task.due_at;
  }
  return std::nullopt;
}

std::optional<double> ServerSide::time_for_request(const Connection& from, const Call& call, double latest) {
  Actor* actor = world.find(call.actor);
  if (actor == nullptr || actor->owner != from.id || find_grant(*actor, call.ability) == nullptr)
    return std::nullopt;
  const Ability& ability = *rules.find(call.ability);
  std::optional<double> until;
  // The client has been through steps that the server has yet to run, and the request may rest on them.
  for (const auto& running : actor->running) {
    const bool ends_soon = running->others_end && (running->others_end->cancelled ||
                                                   running->definition->ended_by == Authority::either_side ||
                                                   running->ability == call.ability);
    const double due_at = next_delay(*running);
    if ((ends_soon || running->slot(Slot::sync)) && due_at <= latest)
      until = std::max(until, std::optional(due_at));
  }
  // The client has seen the end of the cooldown, or of an effect that it predicted.
  for (const ActiveEffect& effect : actor->effects) {
    if (effect.expires_at > latest) continue;
    const auto blocks = [&](TagId tag) { return world.gives_tag(effect, tag); };
    if (effect.effect == ability.cooldown ||
        (effect.key.connection == from.id && std::ranges::any_of(ability.blocked_by, blocks)))
      until = std::max(until, std::optional(effect.expires_at));
  }
  return until;
}

void ServerSide::handle_or_hold(Connection& from, const Call& call, Key key) {
  const std::optional<double> until = from.held.empty() ? time_to_wait_for(from, call, key, now) : kForever;
  if (!until) return handle_call(from, call, key);
  // Only the checked parts are kept, so that a waiting call's size is bounded.
  HeldCall& held = from.held.emplace_back(HeldCall{call, key, now, *until});
  if (call.kind != CallKind::window) std::string().swap(held.call.text);
  if (call.kind != CallKind::data) held.call.value = {};
  if (from.held.size() > kMostHeldCalls) handle_held_calls(from);
}

void ServerSide::handle_held_calls(Connection& from) {
  while (!from.held.empty()) {
    HeldCall& next = from.held.front();
    const std::optional<double> until = time_to_wait_for(from, next.call, next.key, next.arrived_at);
    if (until && from.held.size() <= kMostHeldCalls) return void(next.free_at = *until);
    const HeldCall held = std::move(next);
    from.held.pop_front();
    // Past its limit, what it waited for may not have been the last thing in its way.
    lateness = now <= held.arrived_at + settings.max_lead ? lateness_after(held.free_at, now) : 0;
    handle_call(from, held.call, held.key);
    lateness = 0;
  }
}

void ServerSide::after_tasks() {
  // The loop goes by index, since an ability may connect a client.
  for (std::size_t next = 0; next < connections_.size();) handle_held_calls(*connections_[next++]);
}

void ServerSide::defer_if_early(Connection& from, const Running& running, Slot slot, Key key) const {
  const double until = now + kLongestDeferral;
  if (key && from.deferred.size() < kMostDeferredKeys && !is_listening(running, slot) &&
      next_delay(running) < until)
    from.deferred.push_back({key.number, name_of(running), slot, until});
}

bool ServerSide::is_unused(const DeferredKey& key) {
  Running* running =
      find_running(world.find(key.activation.actor), key.activation.ability, key.activation.key);
  return running != nullptr && running->slot(key.slot) && running->slot(key.slot)->key.number == key.number;
}

void ServerSide::acknowledge_used_keys(Connection& from) {
  std::erase_if(from.deferred, [&](const DeferredKey& key) {
    if (now < key.until && is_unused(key)) return false;
    from.replicator.acknowledge(key.number);
    return true;
  });
}

}  // namespace hindsight::prediction::detail
