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

struct PlayedCue {
  ActorId actor = ActorId::none;
  CueId cue = CueId::none;
  CuePhase phase = CuePhase::executed;
  Origin origin = Origin::predicted;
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
};

// A client uses only the first two. Times are in seconds.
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
};

struct ActiveEffect {
  Handle handle = Handle::none;
  EffectId effect = EffectId::none;
  Origin origin = Origin::predicted;
  Key key{};
  double magnitude = 1;
  // On this side's clock. For a replicated effect it is an estimate: only the server ends it.
  double expires_at = kForever;
  // The server's count of effects applied; 0 for a predicted one.
  std::uint64_t order = 0;
  // The ability that applied it, if that ran on this side.
  AbilityId source = AbilityId::none;
  double next_period_at = kForever;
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
  // The player's input, for activations that are in wait_signal. Returns whether any was.
  bool signal(ActorId actor, AbilityId ability, Slot slot, Vec3 vector = {});

  // The server applies it; a client predicts it, under the key in scope. `magnitude` scales what it adds.
  Result<Handle> apply(EffectId effect, ActorId target, double magnitude = 1, Site site = Site::here());
  // Removes one effect, or all that give the tag. A client always refuses: removal is never predicted.
  Refusal remove(ActorId actor, Handle effect);
  Refusal remove(ActorId actor, TagId tag);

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
  // How many activations of one ability, or of all, are running.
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
