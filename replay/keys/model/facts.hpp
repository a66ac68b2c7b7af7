#pragma once

#include <cstdint>

#include <hindsight/events.hpp>

#include "replay/keys/model/activations.hpp"
#include "replay/keys/model/issue.hpp"
#include "replay/keys/model/side_effect.hpp"

// What the model learns from an event, with the records concerned already looked up. Rules are written
// against these. A fact's references are valid only during the call that hands it over.
namespace hindsight::replay::fact {

// The events after `last` and before the current one are missing.
struct Gap {
  Seq last = 0;
};

// Handed over before the event that ends the frame is applied.
struct FrameEnded {
  std::uint64_t frame = 0;
  Seq last = 0;  // The frame's last event.
  double last_time = 0;
};

// The number of `previous` is about to be issued again.
struct Reissued {
  const Issue& previous;
};

struct BeganWaiting {
  const Issue& issue;
};

// A newer key got a verdict or caught up, for the first time, while this one was waiting.
struct Overtaken {
  const Issue& issue;
};

// The key just caught up, or was just rejected.
struct Resolved {
  const Issue& issue;
};

// Handed over before the sweep takes effect.
struct Swept {
  const Issue& issue;
  SweepOutcome outcome{};
};

// A verdict on a client key arrived. `request` is as it was before, and null if there was none.
struct Verdict {
  Key key = 0;
  Name ability{};
  bool accepted = false;
  const Issue* issue = nullptr;
  const Request* request = nullptr;

  bool is_first_answer() const { return request != nullptr && request->answered == 0; }
};

// `issue` is null if the prediction has no client key.
struct Predicted {
  const SideEffect& prediction;
  const Issue* issue = nullptr;
  const event::EffectApplied* effect = nullptr;  // Null for an action.
};

// A prediction under a key that was already resolved. No Predicted follows.
struct PredictedStale {
  const SideEffect& prediction;
  const Issue& issue;
};

// An effect or action is about to leave the state. `target` is null if nothing live has the handle, and
// `issue` if it is not a prediction that is bound to a key.
struct Removed {
  Handle handle = 0;
  RemovalCause cause{};
  const SideEffect* target = nullptr;
  const Issue* issue = nullptr;
};

// `ability` is as it was before.
struct Started {
  const event::AbilityStarted& event;
  const Ability& ability;
};

// `activation` is null if it was not running.
struct Ended {
  const event::AbilityEnded& event;
  const Ability& ability;
  const Activation* activation = nullptr;
};

enum class SlotUse : std::uint8_t { received, awaited, delivered, abandoned, consumed };

// `slot` is as it was before.
struct SlotUsed {
  SlotUse use{};
  ActivationId id;
  const Activation& activation;
  const Slot& slot;
};

// Takes the facts of one source. This base ignores them all.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void on(const Gap&) {}
  virtual void on(const FrameEnded&) {}
  virtual void on(const Reissued&) {}
  virtual void on(const BeganWaiting&) {}
  virtual void on(const Overtaken&) {}
  virtual void on(const Resolved&) {}
  virtual void on(const Swept&) {}
  virtual void on(const Verdict&) {}
  virtual void on(const Predicted&) {}
  virtual void on(const PredictedStale&) {}
  virtual void on(const Removed&) {}
  virtual void on(const Started&) {}
  virtual void on(const Ended&) {}
  virtual void on(const SlotUsed&) {}
};

}  // namespace hindsight::replay::fact
