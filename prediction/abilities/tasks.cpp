#include "prediction/abilities/tasks.hpp"

#include <algorithm>
#include <utility>

#include "prediction/abilities/side.hpp"

namespace hindsight::prediction::detail {
namespace {

using TaskPlace = std::vector<Task>::iterator;

Task take_task(Running& running, TaskPlace place) {
  Task task = std::move(*place);
  running.tasks.erase(place);
  return task;
}

Task abandon_task(Side& side, Running& running, TaskPlace place) {
  if (place->slot) side.journal.slot_event(SlotEvent::abandoned, running, *place->slot);
  return take_task(running, place);
}

void deliver(Side& side, Running& running, const Task& task, const SlotValue& value) {
  side.journal.slot_event(SlotEvent::delivered, running, *task.slot);
  if (task.consumes) consume_slot(side, running, *task.slot);
  if (value.cancelled) {
    give_up(side.handle_of(running), task.on_due);
  } else if (task.then) {
    task.then(side.handle_of(running), value);
  }
}

}  // namespace

Refusal check_tasks_allowed(const Running* running) {
  if (running == nullptr) return Refusal::ended;
  return running->definition->instancing == Instancing::non_instanced ? Refusal::non_instanced
                                                                      : Refusal::none;
}

TaskId add_listener(Side& side, Running& running, Slot slot, Listener then, Wait wait, bool consumes) {
  // The player may take their time; only a wait for the network runs out.
  const double timeout =
      running.actor->controlled ? kForever : wait.timeout.value_or(side.settings.wait_timeout);
  running.tasks.push_back(
      {side.next_task(), slot, side.now + timeout, consumes, std::move(then), std::move(wait.otherwise)});
  side.journal.slot_event(SlotEvent::awaited, running, slot);
  return running.tasks.back().id;
}

void stop_task(Side& side, Running& running, TaskId task) {
  const auto place = std::ranges::find(running.tasks, task, &Task::id);
  if (place != running.tasks.end()) abandon_task(side, running, place);
}

void consume_slot(Side& side, Running& running, Slot slot) {
  if (!running.slot(slot)) return;
  running.slot(slot).reset();
  side.journal.slot_event(SlotEvent::consumed, running, slot);
}

bool is_listening(const Running& running, Slot slot) {
  return std::ranges::any_of(running.tasks, [slot](const Task& task) { return task.slot == slot; });
}

void deliver_to_listeners(Side& side, Running& running, Slot slot, const SlotValue& value) {
  if (running.tasks.empty()) return;
  const TaskId newest = running.tasks.back().id;
  while (running.active) {
    const auto place = std::ranges::find_if(
        running.tasks, [&](const Task& task) { return task.slot == slot && task.id <= newest; });
    if (place == running.tasks.end()) return;
    deliver(side, running, take_task(running, place), value);
  }
}

bool deliver_stored(Side& side, Running& running, TaskId task) {
  const auto place = std::ranges::find(running.tasks, task, &Task::id);
  if (place == running.tasks.end() || !place->slot || !running.slot(*place->slot)) return false;
  const SlotValue value = *running.slot(*place->slot);
  const Window window = side.adopt(value.key);
  deliver(side, running, take_task(running, place), value);
  return true;
}

void give_up(Activation self, const Step& otherwise) {
  if (otherwise) {
    otherwise(self);
  } else {
    self.cancel();
  }
}

void run_due_tasks(Side& side, Actor& actor, TaskId newest) {
  for (;;) {
    Running* owner = nullptr;
    TaskPlace soonest;
    for (const auto& running : actor.running) {
      for (auto task = running->tasks.begin(); task != running->tasks.end(); ++task) {
        if (task->due_at > side.now + kTimeSlack || task->id > newest) continue;
        if (owner != nullptr && task->due_at >= soonest->due_at) continue;
        owner = running.get();
        soonest = task;
      }
    }
    if (owner == nullptr) return;
    const Task task = abandon_task(side, *owner, soonest);
    owner->waited = std::max(owner->waited, task.waited);
    side.lateness = owner->others_end ? lateness_after(task.due_at, side.now) : 0;
    if (task.slot || task.on_due) give_up(side.handle_of(*owner), task.on_due);
    side.lateness = 0;
  }
}

}  // namespace hindsight::prediction::detail
