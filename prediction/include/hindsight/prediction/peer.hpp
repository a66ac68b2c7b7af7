#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <hindsight/event_sink.hpp>
#include <hindsight/prediction/activation.hpp>
#include <hindsight/prediction/packet.hpp>
#include <hindsight/prediction/rulebook.hpp>

namespace hindsight::prediction {

inline constexpr std::size_t kMaxNesting = 32;       // Windows and activations inside one another.
inline constexpr std::size_t kMaxActivations = 256;  // Running at once on one actor.
inline constexpr std::size_t kAllStacks = SIZE_MAX;

struct PlayedCue {
  ActorId actor = ActorId::none;
  CueId cue = CueId::none;
  CuePhase phase = CuePhase::executed;
  Origin origin = Origin::predicted;
  // Those of the effect that plays it.
  ActorId instigator = ActorId::none;
  double magnitude = 1;
  std::optional<Vec3> place{};
};

// An ability that is running on an actor, or an action that is going on.
struct Activity {
  std::uint64_t id = 0;  // No other activity in the match has it.
  // For an action, the ability that began it, if one did.
  AbilityId ability = AbilityId::none;
  ActionId action = ActionId::none;
  double started_at = 0;  // On this side's clock.
};

// An instant effect, or one tick of a periodic one, as the server changes the bases by it.
struct Execution {
  ActorId target = ActorId::none;
  EffectId effect = EffectId::none;
  ActorId instigator = ActorId::none;
  // Hooks::before_execute may alter these two. The values are final, and the magnitude is for the cues.
  std::vector<Change> changes{};
  double magnitude = 1;
};

// A prediction that was refused, so that the player sees its result late or never.
struct Skipped {
  ActorId actor = ActorId::none;
  std::string_view what{};  // The name of the effect, action, tag or ability.
  Refusal reason = Refusal::none;
  Site site{};
};

struct Verdict {
  ActorId actor = ActorId::none;
  AbilityId ability = AbilityId::none;
  Key key{};
  Refusal reason = Refusal::none;  // None if it was confirmed.
};

// The game's side of the runtime. Each is optional, and may call back into the runtime.
struct Hooks {
  std::function<void(const PlayedCue& cue)> on_cue{};
  std::function<std::optional<Hit>(ActorId actor)> cursor{};
  // On a client, after any rollback.
  std::function<void(const Verdict& verdict)> on_verdict{};
  // On the server, inside the window that a client opened with this command. The bytes are untrusted.
  std::function<void(ClientId client, std::string_view command)> on_command{};
  // These three tell of what differs once the outermost call into the runtime is done, so a prediction that
  // the server's state replaces exactly is no change. A new actor's attributes all change from 0. A tag
  // changes with those below it.
  std::function<void(ActorId actor, AttributeId attribute, double before, double after)> on_attribute{};
  std::function<void(ActorId actor, TagId tag, bool present)> on_tag{};
  // For what this side's own code has not shown: see Peer::activities.
  std::function<void(ActorId actor, const Activity& activity, bool going)> on_activity{};
  // On a client. A `prediction_skipped` event is written too.
  std::function<void(const Skipped& skipped)> on_skipped{};
  // On the server.
  std::function<void(Execution& execution)> before_execute{};
  std::function<void(const Execution& execution)> after_execute{};
  // On the server, in each take_packets, for every actor that is not the client's own. An actor that the
  // client may not see is despawned there, and spawned again when it may.
  std::function<bool(ClientId client, ActorId actor)> can_see{};
};

// A client uses only the first two and the last. Times are in seconds.
struct Settings {
  // Where events go. It must outlive the runtime. Null turns recording off.
  EventSink* sink = nullptr;
  Hooks hooks{};
  // How long a task waits for a client.
  double wait_timeout = 5;
  // How long state goes without a receipt before it is sent again.
  double resend_after = 0.25;
  // What one client may send on average, and at once, as after a stall.
  double calls_per_second = 2000;
  double call_burst = 65536;
  // How far a client may be ahead of the server. A request that comes this much too early waits for its time,
  // with the calls behind it. 0 refuses it.
  double max_lead = 0.5;
  // The server has a player and a screen, so `predict` succeeds for its own actors.
  bool listen_server = false;
  // The most that a packet for the unreliable channel takes, encoded. Less than 256 counts as 256.
  std::size_t max_packet_bytes = kMaxPacketBytes;
};

struct ActiveEffect {
  Handle handle = Handle::none;
  EffectId effect = EffectId::none;
  Origin origin = Origin::predicted;
  Key key{};
  double magnitude = 1;
  // On this side's clock. A client ends an effect that it predicted, and the server's copy of it, at this
  // time. For any other replicated effect it is an estimate.
  double expires_at = kForever;
  // The server's count of effects applied; 0 for a predicted one.
  std::uint64_t order = 0;
  // The ability that applied it, if that ran on this side.
  AbilityId source = AbilityId::none;
  double next_period_at = kForever;
  ActorId instigator = ActorId::none;
  double duration = 0;  // As it was applied, and longer by any refresh.
  // The modifiers' values. Empty if they are the definition's, with each `add` scaled by the magnitude.
  std::vector<double> amounts{};
  std::optional<Vec3> place{};
};

struct Reading {
  AttributeId attribute = AttributeId::none;
  double value = 0;
};

enum class Forwarding : std::uint8_t { allowed, forbidden };

// A prediction window, which closes when it leaves its C++ scope. Keep it on the stack.
class [[nodiscard]] Window {
 public:
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // No key if none could be issued, and then whatever is predicted inside is refused.
  Key key() const { return key_; }

 private:
  friend class detail::Side;

  Window(detail::Side& side, Key key) : side_(side), key_(key) {}

  detail::Side& side_;
  Key key_;
};

// What a Client and a Server have in common. One thread at a time may use one, and its callbacks run on that
// thread, inside the call that causes them.
class Peer {
 public:
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  // Begins a frame: sets the clock, which never goes back, then expires effects and fires timers.
  void tick(double now);
  double now() const;

  // The value is the activation's key, or no key if it has none or was passed to the other side.
  Result<Key> activate(ActorId actor, AbilityId ability, Forwarding forwarding = Forwarding::allowed);
  // The actor's checks alone, without activating: for greying out a button.
  Refusal can_activate(ActorId actor, AbilityId ability) const;
  // Cancels the actor's activations of one ability, or of all.
  void cancel(ActorId actor, AbilityId ability = AbilityId::none);
  // Cancels those whose ability has the tag, or one below it.
  void cancel_tagged(ActorId actor, TagId tag);
  // Hands the event to the actor's activations that wait for it, and then activates the abilities that it
  // triggers. A client starts only those that it predicts or runs alone; the server forwards these to the
  // owner.
  Refusal send_event(ActorId actor, const GameEvent& event);
  // The player's input, for activations that are in wait_signal. Returns whether any was.
  bool signal(ActorId actor, AbilityId ability, Slot slot, Vec3 vector = {});

  // The server applies it; a client predicts it, under the key in scope.
  Result<Handle> apply(EffectId effect, ActorId target, const Values& values, Site site = Site::here());
  // The same, except that in an effect that has an `add`, the magnitude scales no other operation.
  Result<Handle> apply(EffectId effect, ActorId target, double magnitude = 1, Site site = Site::here());
  // Removes one effect, or all that give the tag. A client always refuses: dispel() is for both sides.
  Refusal remove(ActorId actor, Handle effect);
  Refusal remove(ActorId actor, TagId tag);
  // The server removes all effects that give the tag, or so many stacks of one, oldest first. A client
  // predicts that under the key in scope, and brings them back if the server disagrees.
  Refusal dispel(ActorId actor, TagId tag, Site site = Site::here());
  Refusal dispel(ActorId actor, EffectId effect, std::size_t stacks = kAllStacks, Site site = Site::here());

  // Start the action only if this succeeds. A client binds it to the key in scope, and `undo` runs when the
  // action's `undo_on` says, unless it has finished. A server shows the action to other clients, but succeeds
  // only as a listen server, for its own actors. It refuses a stand-in.
  HINDSIGHT_PREDICT_RESULT Result<Handle> predict(ActionId action, ActorId actor, std::function<void()> undo,
                                                  Site site = Site::here());
  void finish(Handle action);

  // An unknown actor reads as 0, false or empty. Views are valid until the next call that is not const.
  const Rulebook& rules() const;
  // On a client, those whose state has arrived.
  std::vector<ActorId> actors() const;
  std::string_view name(ActorId actor) const;
  bool controls(ActorId actor) const;
  double base(ActorId actor, AttributeId attribute) const;
  double value(ActorId actor, AttributeId attribute) const;
  bool has_tag(ActorId actor, TagId tag) const;
  std::span<const ActiveEffect> effects(ActorId actor) const;
  std::size_t stacks(ActorId actor, EffectId effect) const;
  // In seconds. On a client it can reach 0 before the server ends a cooldown that was not predicted.
  double cooldown_left(ActorId actor, AbilityId ability) const;
  // 0 if the ability is not granted.
  int level(ActorId actor, AbilityId ability) const;
  // What the server sees the actor doing. A client is not told of what it runs itself.
  std::span<const Activity> activities(ActorId actor) const;
  // How many activations of one ability, or of all, are running; for another player's actor, on the server.
  std::size_t running(ActorId actor, AbilityId ability = AbilityId::none) const;
  Key key_in_scope() const;

  // Records the actor's tags and the values that the game itself shows, for replay to check. Sides that
  // expect to agree give the same `sync` label.
  void observe(ActorId actor, std::span<const Reading> shown, std::string_view sync = {});

 protected:
  explicit Peer(std::unique_ptr<detail::Side> side);
  ~Peer();

  detail::Side& side() const { return *side_; }

 private:
  std::unique_ptr<detail::Side> side_;
};

}  // namespace hindsight::prediction
