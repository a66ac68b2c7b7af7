#pragma once

#include <algorithm>

#include "prediction/actors/actor.hpp"

// An activation's waiting steps, and the slots that they listen at. A task is taken off its list before its
// callback runs and is handed a copy of the value, so the callback may end or start anything.

namespace hindsight::prediction::detail {

class Side;

// Returns why the activation can have no task, or Refusal::none. Pass null for one that has ended.
Refusal check_tasks_allowed(const Running* running);

TaskId add_listener(Side& side, Running& running, Slot slot, Listener then, Wait wait, bool consumes);
void stop_task(Side& side, Running& running, TaskId task);
void consume_slot(Side& side, Running& running, Slot slot);
bool is_listening(const Running& running, Slot slot);

// Hands the value to every task that listens at the slot now, oldest first.
void deliver_to_listeners(Side& side, Running& running, Slot slot, const SlotValue& value);
// Hands one task what its slot already holds, in the window that the value came with. Returns false if the
// slot is empty, or the task is gone.
bool deliver_stored(Side& side, Running& running, TaskId task);

// Handles a value that was cancelled or never came: calls `otherwise`, or cancels the activation if that is
// empty.
void give_up(Activation self, const Step& otherwise);

// Returns Side::lateness for something that fell due at `due_at`. A longer pause of the server is not made up
// for.
inline double lateness_after(double due_at, double now) { return std::clamp(now - due_at, 0.0, 0.1); }

// Fires the delays and timeouts that are due, soonest first, among the tasks up to `newest`.
void run_due_tasks(Side& side, Actor& actor, TaskId newest);

}  // namespace hindsight::prediction::detail
