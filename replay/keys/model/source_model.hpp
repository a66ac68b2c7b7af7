#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <hindsight/events.hpp>

#include "replay/keys/model/activations.hpp"
#include "replay/keys/model/actors.hpp"
#include "replay/keys/model/facts.hpp"
#include "replay/keys/model/key_table.hpp"
#include "replay/keys/model/side_effect.hpp"

namespace hindsight::replay {

// What is known of a source as a recording: who it is, how far it has got, and whether anything is missing.
struct SourceStatus {
  std::optional<Role> role;
  Profile profile = Profile::unreal5;
  Seq seq = 0;  // Of the latest event, as are the next two.
  std::uint64_t frame = 0;
  double time = 0;
  Seq last_gap = 0;  // The event after the latest gap.
  bool started = false;
  bool stopped = false;
  bool partial = false;
  bool covers_verdicts = false;
  bool opens_windows = false;

  bool is_client() const { return role == Role::client; }
  bool is_server() const { return role == Role::server; }
  bool whole() const { return stopped && !partial; }
  bool has_every_verdict() const { return !partial || (covers_verdicts && last_gap == 0); }
};

// The fold over one source's events: its keys, activations, effects and actors. It judges nothing. It tells
// an observer what each event meant.
class SourceModel {
 public:
  // `profile` overrides the source's own. The observer must outlive the model.
  SourceModel(Name name, std::optional<Profile> profile, fact::Observer& observer);
  explicit SourceModel(Name name);

  // Events must come in rising order of seq. Throws Error past a limit of issue.hpp.
  void apply(const Event& event);

  Name name() const { return name_; }
  const SourceStatus& status() const { return status_; }
  const KeyTable& keys() const { return keys_; }
  const Activations& activations() const { return activations_; }
  const SideEffects& side_effects() const { return side_effects_; }
  const NameMap<Actor>& actors() const { return actors_; }
  std::size_t live_predicted_effects() const { return live_predicted_effects_; }
  // One of issue.predictions, or null if it has ended.
  const SideEffect* live_prediction(const Issue& issue, Handle handle) const;
  // On a server: how it counts that client's keys. Null if it has seen none.
  const KeyClock* clock_of(Name client) const { return find_in(client_clocks_, client); }

  // The client key that the latest event was about, if any. For data, the activation's.
  KeyId subject() const { return subject_; }

 private:
  friend class Snapshot;

  void advance(const Event& event);
  void infer_role(const EventBody& body);

  // Keys and verdicts: source_model_keys.cpp.
  void on(const event::WindowOpened& opened);
  void on(const event::WindowClosed& closed);
  void on(const event::KeyCaughtUp& caught_up);
  void on(const event::KeySwept& swept);
  void on(const event::ActivationRequested& requested);
  void on(const event::ActivationAccepted& accepted) { adopt(accepted.client, accepted.key); }
  void on(const event::ActivationRefused& refused) { adopt(refused.client, refused.key); }
  void on(const event::ActivationConfirmed& confirmed);
  void on(const event::ActivationRejected& rejected);
  void on(const event::EngineWarning& warning) { mention({}, warning.key); }
  void on(const event::BatchRefused& /*refusal*/) {}
  void on_verdict(Key key, Name actor, Name ability, bool accepted);
  // The four ways in which an event names a client key. Each sets the subject.
  Issue& use(Key key);                 // The client acts under it.
  Issue* hear(Key key);                // The client hears of it. Null if it was never issued.
  void adopt(Name client, Key key);    // The server acts under it.
  void mention(Name client, Key key);  // Either side looks back at it.

  // Activations and their data: source_model_activations.cpp.
  void on(const event::AbilityGranted& granted);
  void on(const event::AbilityStarted& started);
  void on(const event::AbilityEnded& ended);
  void on(const event::DataSent& sent);
  void on(const event::DataReceived& data);
  void on(const event::DataAwaited& data);
  void on(const event::DataDelivered& data);
  void on(const event::DataAbandoned& data);
  void on(const event::DataConsumed& data);
  template <class Data>
  Slot& use_slot(fact::SlotUse how, const Data& data);

  // Effects and actors: source_model_effects.cpp.
  void on(const event::EffectApplied& applied);
  void on(const event::EffectRemoved& removed) { remove(removed.handle, removed.cause); }
  void on(const event::ActionPredicted& predicted);
  void on(const event::ActionEnded& ended);
  void on(const event::AttributeChanged& changed);
  void on(const event::TagsChanged& changed);
  void on(const event::CuePlayed& played);
  SideEffect& add(Handle handle);
  void predict(SideEffect& prediction, const event::EffectApplied* effect);
  void attach(const SideEffect& effect);
  void bind(SideEffect& prediction, Issue& issue);
  void remove(Handle handle, RemovalCause cause);
  void discard(const SideEffect& target);

  void on(const event::SourceStarted& started);
  void on(const event::SourceStopped&) { status_.stopped = true; }
  void on(const event::StateObserved&) {}
  void on(const event::Note&) {}
  void on(const event::WorldEnded&) {}
  void on(const event::ActorDestroyed&) {}
  void on(const event::PredictionSkipped&) {}
  void on(const event::Unknown&) {}

  Name name_;
  std::optional<Profile> forced_profile_;
  fact::Observer* observer_;
  const Event* now_ = nullptr;  // Only during apply().
  SourceStatus status_;
  KeyId subject_;

  KeyTable keys_;
  NameMap<KeyClock> client_clocks_;
  KeyId last_adopted_;
  Activations activations_;
  SideEffects side_effects_;
  NameMap<Actor> actors_;
  std::size_t live_predicted_effects_ = 0;
};

}  // namespace hindsight::replay
