#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <hindsight/events.hpp>
#include <hindsight/prediction/activation.hpp>
#include <hindsight/prediction/ids.hpp>

namespace hindsight::prediction {

// The limits clamp both the base and the current value.
struct Attribute {
  std::string name{};
  double initial = 0;
  double min = 0;
  double max = kForever;
};

struct Tag {
  std::string name{};
  TagId parent = TagId::none;
};

// Something that the player sees or hears.
struct Cue {
  std::string name{};
};

enum class Whose : std::uint8_t { instigator, target };

// What is added to a number each time that an effect is applied: `per_level` for each level above 1, and
// `per_point` times an attribute's current value. Later changes of that attribute do not reach it.
struct Scaling {
  double per_level = 0;
  AttributeId attribute = AttributeId::none;
  double per_point = 0;
  Whose whose = Whose::instigator;
};

struct Change {
  AttributeId attribute = AttributeId::none;
  Op op = Op::add;
  double value = 0;
  Scaling scaling{};
};

// Each application is one stack, with its own values. One more than the limit takes the oldest one's place.
struct Stacking {
  // 0 is no limit.
  std::uint16_t limit = 0;
  // A new stack makes all the others on the actor last as long as it does.
  bool refresh = false;
};

struct Effect {
  std::string name{};
  // In seconds. 0 is instant: it changes the base and is not kept. kForever lasts until it is removed.
  double duration = 0;
  // If not 0, the modifiers change the base once in so many seconds, and do nothing in between.
  double period = 0;
  bool damage = false;
  std::vector<Change> modifiers{};
  std::vector<TagId> tags{};
  // An instant effect executes them once. Any other keeps them on while it lasts.
  std::vector<CueId> cues{};
  Scaling duration_scaling{};
  Stacking stacking{};
  // It is refused for a target that has one of these tags.
  std::vector<TagId> blocked_by{};
  // While it lasts, effects that give one of these tags are refused for its actor.
  std::vector<TagId> immune_to{};
  // It is removed when the activation that applied it ends, if it has not expired by then.
  bool ends_with_ability = false;
};

// A side effect that only a player has, such as an animation.
struct Action {
  std::string name{};
  // `reject` keeps it if the server agrees; `resolve` is for a stand-in that the real thing replaces.
  UndoOn undo_on = UndoOn::reject;
  // It finishes by itself after so many seconds.
  double duration = kForever;
  // It goes on though its ability is cancelled, as a mark on the ground might.
  bool survives_cancel = false;
};

struct TargetKind {
  std::string name{};
  // Run on what a client sends. Empty accepts any bytes.
  std::function<bool(std::string_view bytes)> is_valid{};
};

// The object of an ability that keeps state. It is destroyed only after every call into it has returned.
class Instance {
 public:
  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  virtual ~Instance() = default;

  virtual void run(Activation self) = 0;
  virtual void on_end(Activation /*self*/, bool /*cancelled*/) {}
};

// Who may stop an ability that runs on both sides.
enum class Authority : std::uint8_t { either_side, server };

struct Ability {
  std::string name{};
  NetPolicy policy = NetPolicy::local_predicted;
  Instancing instancing = Instancing::per_actor;
  // Both are checked before it activates, and applied by Activation::commit.
  EffectId cost = EffectId::none;
  EffectId cooldown = EffectId::none;
  // A tag matches itself and everything below it.
  std::vector<TagId> blocked_by{};
  std::vector<TagId> required{};
  std::function<bool(const Peer& peer, ActorId actor)> can_activate{};
  // The ability's code, which every side that runs it shares. It runs until something ends it.
  Step run{};
  // In place of `run`, for an ability with state. Never called for a non-instanced one.
  std::function<std::unique_ptr<Instance>()> make{};
  // The values for its cost and its cooldown, where the effects' own scaling is not enough. Both sides call
  // these, so they must rest on replicated state alone.
  std::function<Values(const Peer& peer, ActorId actor)> cost_values{};
  std::function<Values(const Peer& peer, ActorId actor)> cooldown_values{};
  // What it is, for `cancels` and Peer::cancel_tagged. They are not put on the actor.
  std::vector<TagId> tags{};
  // As it starts, it cancels the actor's running abilities that have one of these tags.
  std::vector<TagId> cancels{};
  // An event with one of these tags activates it. A client cannot ask for such an ability unless it predicts
  // it.
  std::vector<TagId> triggered_by{};
  // With `server`, a client's end stops only its own run, and its cancel does nothing.
  Authority ended_by = Authority::either_side;
  Authority cancelled_by = Authority::either_side;
};

// Everything that a game defines. The server and its clients build the same one, in the same order. It must
// outlive them and not change once they exist; any number of them may share it. Defining a name again
// replaces the definition and keeps the id. There is room for 65,535 of each kind, after which ids are none.
class Rulebook {
 public:
  AttributeId attribute(Attribute definition);
  // Also defines the parents: "state.stunned" lies below "state".
  TagId tag(std::string_view name);
  CueId cue(std::string_view name);
  EffectId effect(Effect definition);
  ActionId action(Action definition);
  AbilityId ability(Ability definition);
  TargetKindId target_kind(TargetKind definition);

  // Null for none, and for an id that is not defined.
  const Attribute* find(AttributeId id) const { return at<Attribute>(id); }
  const Tag* find(TagId id) const { return at<Tag>(id); }
  const Cue* find(CueId id) const { return at<Cue>(id); }
  const Effect* find(EffectId id) const { return at<Effect>(id); }
  const Action* find(ActionId id) const { return at<Action>(id); }
  const Ability* find(AbilityId id) const { return at<Ability>(id); }
  const TargetKind* find(TargetKindId id) const { return at<TargetKind>(id); }

  // The definitions of one kind. Their ids are 1, 2, 3…
  template <class Definition>
  const std::vector<Definition>& all() const {
    return std::get<std::vector<Definition>>(definitions_);
  }

  // Whether `tag` is `query`, or lies below it.
  bool matches(TagId tag, TagId query) const;
  // Eight hex digits that stand for all but the functions in it. A server and a client whose fingerprints
  // differ refuse each other.
  std::string fingerprint() const;

 private:
  template <class Definition, class Id>
  const Definition* at(Id id) const {
    const std::size_t index = static_cast<std::size_t>(id) - 1;
    return index < all<Definition>().size() ? &all<Definition>()[index] : nullptr;
  }

  template <class Id, class Definition>
  Id define(Definition definition);

  std::tuple<std::vector<Attribute>, std::vector<Tag>, std::vector<Cue>, std::vector<Effect>,
             std::vector<Action>, std::vector<Ability>, std::vector<TargetKind>>
      definitions_;
};

}  // namespace hindsight::prediction
