#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/keys/model/source_model.hpp"

// A source's rebuilt state as plain values that own their text. Lists are sorted by name, or else by age.
namespace hindsight::replay {

// One effect's part in an attribute's value.
struct Contribution {
  Handle handle = 0;
  std::string effect;
  Origin origin{};
  Op op{};
  double value = 0;
};

struct AttributeState {
  std::string name;
  double base = 0;
  double current = 0;
  bool base_recorded = false;  // Otherwise the base is assumed to have begun at 0.
  std::optional<double> min;
  std::optional<double> max;
  std::vector<Contribution> contributions;
  std::size_t older_contributions = 0;  // Only BriefState leaves any out.
};

// An active effect, or a live predicted action.
struct SideEffectState {
  Handle handle = 0;
  std::string name;
  Origin origin{};
  Key key = 0;
  bool server_key = false;
  Seq since = 0;
  std::size_t older = 0;  // How many older ones of this name BriefState has left out, just before it.
};

struct ActivationState {
  std::string ability;
  Key key = 0;
  bool server_key = false;
  Seq since = 0;
  std::size_t older = 0;  // As in SideEffectState.
};

struct ActorState {
  std::string name;
  std::vector<AttributeState> attributes;
  std::vector<std::string> tags;
  std::vector<SideEffectState> effects;
  std::vector<SideEffectState> actions;
  std::vector<ActivationState> abilities;
  // The kinds, such as "attribute" or "effect", of which BriefState has left some names out.
  std::vector<std::string_view> cut_kinds{};
};

struct TimelineState {
  std::string name{};
  std::string client{};
  std::optional<std::uint64_t> tick{};  // That of its latest step, which during a replay is not its newest.
  std::string result{};                 // That step's, as JSON.
  std::optional<std::uint64_t> confirmed{};
};

struct SourceState {
  std::string source;
  Seq seq = 0;
  std::uint64_t frame = 0;
  double time = 0;
  bool partial = false;
  std::vector<Key> pending_keys;  // Those that are waiting, oldest first.
  std::vector<ActorState> actors;
  std::vector<SideEffectState> actions;  // Those of no actor.
  std::string past_limit{};              // As in SourceStatus. The rest is the state as it was then.
  std::vector<TimelineState> timelines{};
};

SourceState state_of(const SourceModel& model);
// Oldest first.
std::vector<Key> waiting_keys(const KeyTable& table);
// Without the pending keys, which cost the most to find.
SourceState actors_of(const SourceModel& model);
// Without its contributions.
AttributeState state_of(Name name, const Attribute& attribute);
SideEffectState state_of(const SideEffect& live);

// False if actors_of() is sure to give the same actors after the event as before it. The model has applied
// it.
bool may_change_actors(const SourceModel& model, const EventBody& body);

// Leaves only those actors in each state, or all if none is named. Throws Error, with the choices, for a name
// that no state has.
void keep_actors(std::initializer_list<SourceState*> states, std::span<const std::string> names);

// A tag, effect, action or ability, in words that are the same on sources that agree.
struct ListedField {
  std::string_view kind;
  std::string name;
  std::string value;  // "active", "predicted under key 7".
};

inline constexpr std::size_t kListedOfOneName = 4;

// By kind and name. Of a long list of one name, only the newest are spelt out.
std::vector<ListedField> listed_fields(const ActorState& actor);

// Whether two sources count as having the same base and current value, by the rules' own tolerance.
bool attributes_agree(const AttributeState& left, const AttributeState& right);

// One field that two states disagree on. A side that lacks the field has no value.
struct Difference {
  std::string actor;  // Empty for a field of the source itself.
  std::string field;  // "mana.current", "tag state.stunned", "effect shield", "timeline world result.x".
  std::optional<std::string> left;
  std::optional<std::string> right;
};

// Handles, and whether an effect is the server's own or replicated, do not count: they differ between sources
// that agree.
std::vector<Difference> differences(const SourceState& left, const SourceState& right);

}  // namespace hindsight::replay
