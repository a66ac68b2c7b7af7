#include "prediction/abilities/game_events.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/side.hpp"

namespace hindsight::prediction::detail {
namespace {

void fire_waiting_tasks(Side& side, const Actor& actor, const GameEvent& event) {
  std::vector<std::pair<Running*, TaskId>> waiting;
  for (const auto& running : actor.running) {
    for (const Task& task : running->tasks) {
      if (side.rules.matches(event.tag, task.event)) waiting.emplace_back(running.get(), task.id);
    }
  }
  for (const auto& [running, id] : waiting) {
    const auto task = std::ranges::find(running->tasks, id, &Task::id);
    if (!running->active || task == running->tasks.end()) continue;
    const EventListener then = std::move(task->on_event);
    running->tasks.erase(task);
    if (then) then(side.handle_of(*running), event);
  }
}

}  // namespace

bool is_triggered_by(const Rulebook& rules, const Ability& ability, TagId tag) {
  return std::ranges::any_of(ability.triggered_by, [&](TagId query) { return rules.matches(tag, query); });
}

Refusal deliver_event(Side& side, ActorId actor, const GameEvent& event, Forwarding forwarding) {
  const Side::GameCall game_call(side);
  Actor* found = side.world.find(actor);
  if (found == nullptr) return Refusal::unknown_actor;
  if (side.rules.find(event.tag) == nullptr) return Refusal::not_defined;
  if (check_event(side.rules, event) != Drop::none) return Refusal::bad_value;
  if (side.is_too_deep()) return Refusal::too_many;
  const Side::Nested nested(side);
  fire_waiting_tasks(side, *found, event);

  std::vector<AbilityId> triggered;
  for (const Grant& grant : found->grants) {
    if (is_triggered_by(side.rules, *side.rules.find(grant.ability), event.tag))
      triggered.push_back(grant.ability);
  }
  for (const AbilityId ability : triggered) {
    if (find_grant(*found, ability) != nullptr && (side.is_server() || found->controlled))
      side.activate(*found, ability, side.is_server() ? forwarding : Forwarding::forbidden, event);
  }
  return Refusal::none;
}

}  // namespace hindsight::prediction::detail
