#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <hindsight/events.hpp>

#include "replay/keys/model/absence.hpp"
#include "replay/keys/model/activations.hpp"
#include "replay/keys/model/actors.hpp"
#include "replay/keys/model/departed.hpp"
#include "replay/keys/model/facts.hpp"
#include "replay/keys/model/key_table.hpp"
#include "replay/keys/model/side_effect.hpp"

namespace hindsight::replay {

// The fold over one source's events: its keys, activations, effects and actors. It judges nothing. It tells
// an observer what each event meant.
class SourceModel {
 public:
  // The status and the observer must outlive the model.
  SourceModel(Name name, const SourceStatus& status, fact::Observer& observer);

  // Call it with each event just after the source's stream has taken it. After it has thrown PastLimit, for a
  // limit of issue.hpp, the model may be read but not fed.
  void apply(const Event& event, const StreamStep& step);

  // Once there are thousands of actors, it forgets those that have no effect and no state of their own, and
  // that no event has changed for that many seconds. It forgets them sooner if the source has no clock, or
  // too many come in that time: see sweep_actors(). A forgotten actor that comes back is taken for a new one,
  // so cue-stuck and flicker can miss what began before, and state_of() lacks it.
  void forget_idle_actors(double seconds) { idle_seconds_ = seconds; }
  // The latest time at which the last effect to list a cue left an actor that has since been forgotten.
  std::optional<double> forgotten_cue_unlisted_at() const { return forgotten_cue_unlisted_at_; }
  // The source has ended. This frees all but what the other side's events may yet be compared with.
  void retire();

  Name name() const { return name_; }
  const SourceStatus& status() const { return *status_; }
  const KeyTable& keys() const { return keys_; }
  const Activations& activations() const { return activations_; }
  const SideEffects& side_effects() const { return side_effects_; }
  const Absences& absences() const { return absences_; }
  const NameMap<Actor>& actors() const { return actors_.all(); }
  // Whether a key is waiting, or a predicted effect or an absence is live.
  bool has_predictions_in_flight() const {
    return !keys_.waiting().empty() || live_predicted_effects_ != 0 || !absences_.empty();
  }
  bool opens_windows() const { return opens_windows_; }
  bool has_had_verdicts() const { return has_had_verdicts_; }
  bool has_had_stacks() const { return has_had_stacks_; }
  // Each is null if no event has spoken of it, or its actor has been forgotten.
  const Actor* find_actor(Name actor) const { return actors_.find(actor); }
  const Attribute* find_attribute(Name actor, Name attribute) const;
  const CueState* find_cue(Name actor, Name cue) const;
  // One of issue.predictions, or null if it has ended.
  const SideEffect* live_prediction(const Issue& issue, Handle handle) const;
  // On a server: how it counts that client's keys. Null if it has seen none.
  const KeyClock* clock_of(Name client) const { return find_in(client_clocks_, client); }

  // The client key that the latest event was about, if any. For data, the activation's.
  KeyId subject() const { return subject_; }

 private:
  friend class ReplayedSource;
  friend class Snapshot;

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
  void catch_up(Issue& issue);
  void on_verdict(Key key, Name actor, Name ability, bool accepted);
  // The four ways in which an event names a client key. Each sets the subject.
  Issue& use(Key key);                 // The client acts under it.
  Issue* hear(Key key);                // The client hears of it. Null if it was never issued. It may be void.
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
  void on(const event::ActionPredicted& predicted);
  void on(const event::ActionEnded& ended);
  void on(const event::AttributeChanged& changed);
  void on(const event::TagsChanged& changed);
  void on(const event::CuePlayed& played);
  Actor& touch(Name actor);  // Adds it if it is new.
  SideEffect& add(Handle handle, Name actor);
  Term term_of(const event::EffectApplied& applied) const;
  SideEffect& add_effect(const event::EffectApplied& applied);  // It is not yet attached or bound.
  void restore(const event::EffectApplied& applied, const SideEffect& absent);
  void rebind(SideEffect& prediction, Issue& issue);
  void predict(SideEffect& prediction, const event::EffectApplied* effect);
  void attach(const SideEffect& effect);
  void bind(SideEffect& prediction, Issue& issue);
  void remove(Handle handle, RemovalCause cause);
  void discard(const SideEffect& target);

  // Predicted removals: source_model_absences.cpp.
  void on(const event::EffectRemoved& removed);
  void predict_removal(Handle handle, Key key);
  void add_absence(Absence absence);
  Absence end_absence(Handle handle);
  void drop_absence(Handle handle);  // It goes with its actor or its world.

  // The end of a world or an actor: source_model_endings.cpp.
  void on(const event::WorldEnded& ended);
  void on(const event::ActorDestroyed& destroyed);
  void interrupt(const std::vector<ActivationId>& running);
  void drop(const SideEffect& target);
  void sweep_actors();

  void on(const event::SourceStarted&) {}
  void on(const event::SourceStopped&) {}
  void on(const event::StateObserved&) {}
  void on(const event::Note&) {}
  void on(const event::PredictionSkipped&) {}
  void on(const event::RuntimeStarted&) {}
  void on(const event::TickSimulated&) {}
  void on(const event::TickConfirmed&) {}
  void on(const event::Unknown&) {}

  Name name_;
  const SourceStatus* status_;
  fact::Observer* observer_;
  const Event* now_ = nullptr;  // Only during apply().
  KeyId subject_;

  KeyTable keys_;
  NameMap<KeyClock> client_clocks_;
  KeyId last_adopted_;
  Activations activations_;
  SideEffects side_effects_;
  Absences absences_;
  Actors actors_;
  std::optional<double> idle_seconds_;
  Seq actors_swept_ = 0;
  std::optional<double> forgotten_cue_unlisted_at_;
  Departed departed_;
  std::size_t live_predicted_effects_ = 0;
  bool opens_windows_ = false;
  bool has_had_verdicts_ = false;
  bool has_had_stacks_ = false;
};

// A model with a stream of its own, for whatever reads a source without checking it.
class ReplayedSource {
 public:
  // The observer must outlive it.
  ReplayedSource(Name name, fact::Observer& observer) : model_(name, stream_.status(), observer) {}
  explicit ReplayedSource(Name name);
  ReplayedSource(ReplayedSource&&) = delete;

  // Events must come in rising order of seq. Past a limit the model stands still, and its status says why.
  void apply(const Event& event);

  // For a reader that never lists the actors. See SourceModel.
  void forget_idle_actors() { model_.forget_idle_actors(0); }

  const SourceModel& model() const { return model_; }

 private:
  friend class Snapshot;

  SourceStream stream_;
  SourceModel model_;
};

}  // namespace hindsight::replay
