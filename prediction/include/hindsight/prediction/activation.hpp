#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <hindsight/prediction/ids.hpp>
#include <hindsight/prediction/key.hpp>
#include <hindsight/prediction/refusal.hpp>
#include <hindsight/prediction/target.hpp>

namespace hindsight::prediction {

class Activation;
class Client;
class Peer;
class Server;

namespace detail {
class Side;
struct Running;
}  // namespace detail

using Step = std::function<void(Activation self)>;
using Listener = std::function<void(Activation self, const SlotValue& value)>;
using EventListener = std::function<void(Activation self, const GameEvent& event)>;

// What sets one application of an effect apart from the effect's definition.
struct Values {
  // Scales what an `add` adds, how far a `multiply` or `divide` is from 1, and what an `override` sets.
  double magnitude = 1;
  // In seconds, in place of the definition's. An instant effect cannot be given one.
  std::optional<double> duration{};
  // In place of the modifiers' values: one for each, or none.
  std::vector<double> amounts{};
  // The defaults are the level and the actor of the ability that applies it; with no ability, 1 and none.
  std::optional<double> level{};
  ActorId instigator = ActorId::none;
  // Where its cues play.
  std::optional<Vec3> place{};
};

// What a task does when its value does not come.
struct Wait {
  // Seconds that the server waits for a client. The default is Settings::wait_timeout.
  std::optional<double> timeout{};
  // Called after a timeout or a cancelled value. The default cancels the activation.
  Step otherwise{};
};

enum class Listeners : std::uint8_t { keep, drop };

// One run of an ability on one side. It is a small handle, to copy freely and keep for as long as its Client
// or Server lives. Once the run has ended its tasks never fire, and calls are refused.
class Activation {
 public:
  ActorId actor() const { return actor_; }
  AbilityId ability() const { return ability_; }
  Key key() const { return key_; }
  bool is_active() const;
  // Whether the actor's input is on this side: its client, or the server for the server's own actors.
  bool is_controlled() const;
  // The event that triggered it, whose tag is none if nothing did or the run has ended. On the server, that
  // of a predicted ability is only a client's claim.
  GameEvent event() const;

  Peer& peer() const;
  // Exactly one of these is not null.
  Client* client() const;
  Server* server() const;

  // Checks the cooldown and cost again, and applies both. If it cannot, it cancels the activation and returns
  // false. A client that is not predicting this activation leaves the paying to the server.
  bool commit(Site site = Site::here()) const;
  // As Peer::apply, to the ability's own actor or to another.
  Result<Handle> apply(EffectId effect, Site site = Site::here()) const;
  Result<Handle> apply(EffectId effect, ActorId target, double magnitude = 1, Site site = Site::here()) const;
  Result<Handle> apply(EffectId effect, ActorId target, const Values& values, Site site = Site::here()) const;
  // As Peer::predict. `undo` also runs if this activation is cancelled or rejected before the action
  // finishes.
  HINDSIGHT_PREDICT_RESULT Result<Handle> predict(ActionId action, std::function<void()> undo,
                                                  Site site = Site::here()) const;
  // As Peer::send_event, from code that both sides run: each triggers only the abilities that start on it.
  // The instigator is this actor, unless the event names one.
  Refusal send_event(ActorId target, GameEvent event) const;
  // Activates another ability of this actor, from the controlling side alone, so that it happens once. Inside
  // a window its key depends on the window's.
  Result<Key> chain(AbilityId ability) const;
  // After a client's end, the server still runs the delays that the client has been through, and any that it
  // is waiting on which fall due within Settings::max_lead. After a cancel it runs only the former.
  void end() const;
  void cancel() const;

  // Tasks. On the controlling client, all but the first two open a window, send their value and call `then`
  // in it. The server waits for that value and calls `then` in the same window.

  // `then` runs outside any window.
  Result<TaskId> wait_delay(double seconds, Step then) const;
  // Fires once, for the next event on this side that is sent to the actor with that tag or one below it.
  Result<TaskId> wait_event(TagId tag, EventListener then) const;
  // One Hit, from Hooks::cursor. It is cancelled if there is nothing under the cursor.
  Result<TaskId> target_under_cursor(Listener then, Wait wait = {}) const;
  // Any target data. Only the controlling side calls `pick`.
  Result<TaskId> pick_target(const std::function<SlotValue()>& pick, Listener then, Wait wait = {}) const;
  // Fires when the controlling side calls Peer::signal.
  Result<TaskId> wait_signal(Slot slot, Listener then, Wait wait = {}) const;
  Result<TaskId> wait_input_release(Listener then, Wait wait = {}) const;
  // The client goes on at once, and the server when it has heard so. Use it to predict after a delay.
  Result<TaskId> sync(Step then, Wait wait = {}) const;
  void stop(TaskId task) const;

  // The parts of a task, for writing others. The server's half is listen, then deliver_stored because the
  // value may have come first, and consume in the listener.

  // The controlling side's half: calls `then` inside the window that carries the value.
  Refusal send(Slot slot, SlotValue value, const Listener& then) const;
  // Fires once, for the next value that arrives.
  Result<TaskId> listen(Slot slot, Listener then, Wait wait = {}) const;
  // If the task's slot holds a value, fires the task with it.
  bool deliver_stored(TaskId task) const;
  // Null if the slot is empty. Valid until the next call into the runtime.
  const SlotValue* stored(Slot slot) const;
  void consume(Slot slot) const;
  // Empties every slot.
  void reset(Listeners listeners) const;

 private:
  friend class detail::Side;

  Activation(detail::Side& side, const detail::Running& running);
  detail::Running* running() const;
  Result<TaskId> exchange(Slot slot, const std::function<SlotValue()>& pick, Listener then, Wait wait) const;

  detail::Side* side_;
  std::uint64_t serial_;
  ActorId actor_;
  AbilityId ability_;
  Key key_;
};

}  // namespace hindsight::prediction
