#include "replay/state/snapshot.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>

#include <algorithm>
#include <sstream>
#include <vector>

#include "base/error/error.hpp"

namespace hindsight::replay {

// cereal finds these by the types of their arguments.

template <class Archive>
void serialize(Archive& archive, SourceStatus& status) {
  Traits& traits = status.traits;
  archive(status.role, status.profile, status.is_unreal, traits.cumulative_acks, traits.acks_answer,
          traits.newest_override_wins, traits.interleaved_replay, status.seq, status.frame, status.time,
          status.has_clock, status.has_frames, status.started, status.stopped, status.partial,
          status.covers_verdicts, status.last_gap, status.past_limit);
}

template <class Archive>
void serialize(Archive& archive, Attribute::Base& base) {
  archive(base.value, base.min, base.max, base.recorded);
}

namespace {

// Lists of names and modifiers need the archive's table of names, so they do not go straight to cereal.
template <class Value>
concept NamedList =
    requires { typename Value::value_type; } && (std::is_same_v<typename Value::value_type, Name> ||
                                                 std::is_same_v<typename Value::value_type, Modifier>);

}  // namespace

// A name's text is written only at its first use.
class Snapshot::Writer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  std::string bytes() && { return std::move(stream_).str(); }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_same_v<Value, Name>) {
      const auto [known, is_new] = numbers_.try_emplace(value, static_cast<std::uint32_t>(numbers_.size()));
      archive_(known->second);
      if (is_new) archive_(std::string(value.text()));
    } else if constexpr (std::is_same_v<Value, Modifier>) {
      (*this)(value.attribute, value.op, value.value);
    } else if constexpr (NamedList<Value>) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      archive_(value);
    }
  }

  std::ostringstream stream_;
  cereal::BinaryOutputArchive archive_{stream_};
  NameMap<std::uint32_t> numbers_;
};

class Snapshot::Reader {
 public:
  Reader(std::string_view bytes, Names& names) : stream_(std::string(bytes)), names_(&names) {}

  template <class... Values>
  void operator()(Values&... values) {
    ((values = get<Values>()), ...);
  }

  template <class Value = std::size_t>
  Value get() {
    Value value{};
    if constexpr (std::is_same_v<Value, Name>) {
      const auto number = get<std::uint32_t>();
      if (number == seen_.size()) seen_.push_back(names_->intern(get<std::string>()));
      value = seen_.at(number);
    } else if constexpr (std::is_same_v<Value, Modifier>) {
      (*this)(value.attribute, value.op, value.value);
    } else if constexpr (NamedList<Value>) {
      for (std::size_t left = get(); left != 0; --left) value.push_back(get<typename Value::value_type>());
    } else {
      archive_(value);
    }
    return value;
  }

 private:
  std::istringstream stream_;
  cereal::BinaryInputArchive archive_{stream_};
  Names* names_;
  std::vector<Name> seen_;
};

namespace {

// The fields that are saved as they are, for a Writer and a Reader alike.
template <class Archive, class Effect>
void side_effect_fields(Archive& archive, Effect& effect) {
  archive(effect.applied, effect.name, effect.issued, effect.rank, effect.is_stack, effect.replicated,
          effect.key, effect.server_key, effect.is_action, effect.origin, effect.undo_on, effect.modifiers,
          effect.tags, effect.cues);
}

// Of an issue, state depends only on whether these happened, not when.
enum IssueFlag : std::uint8_t {
  kSwept = 1,
  kCaughtUp = 2,
  kRejected = 4,
  kRejectedItself = 8,
  kDependent = 16,
  kVoid = 32,
  kMayGetLateAnswer = 64,
};

std::uint8_t flags_of(const Issue& issue) {
  return static_cast<std::uint8_t>((issue.swept ? kSwept : 0) | (issue.caught_up != 0 ? kCaughtUp : 0) |
                                   (issue.rejected != 0 ? kRejected : 0) |
                                   (issue.rejected_itself ? kRejectedItself : 0) |
                                   (issue.chain.depth != 0 ? kDependent : 0) | (issue.is_void ? kVoid : 0) |
                                   (issue.may_get_late_answer ? kMayGetLateAnswer : 0));
}

enum class RequestState : std::uint8_t { open, waived, answered };

}  // namespace

std::string Snapshot::save(const SourceModel& model) {
  Writer out;
  out(model.status());
  save_keys(out, model);
  save_actors(out, model);
  save_absences(out, model);
  save_activations(out, model);
  return std::move(out).bytes();
}

void Snapshot::restore(std::string_view bytes, Names& names, ReplayedSource& replayed) try {
  Reader in(bytes, names);
  replayed.stream_.restore(in.get<SourceStatus>());
  restore_keys(in, replayed.model_);
  restore_actors(in, replayed.model_);
  restore_absences(in, replayed.model_);
  restore_activations(in, replayed.model_);
} catch (const cereal::Exception&) {
  throw Error("a snapshot is cut short");
}

void Snapshot::save_keys(Writer& out, const SourceModel& model) {
  std::vector<const Issue*> issues;
  for (const Issue& issue : model.keys_.issues()) issues.push_back(&issue);
  const auto older = [](auto* a, auto* b) { return a->issued < b->issued; };
  // A counter that has wrapped leaves two sorted runs, which are slow to sort and quick to swap.
  std::rotate(issues.begin(), std::is_sorted_until(issues.begin(), issues.end(), older), issues.end());
  if (!std::is_sorted(issues.begin(), issues.end(), older)) std::sort(issues.begin(), issues.end(), older);
  out(model.keys_.clock(), model.keys_.went_back(), issues.size());
  for (const Issue* issue : issues) {
    out(issue->key, issue->chain.parent, issue->issued, flags_of(*issue),
        static_cast<std::uint16_t>(issue->requests.size()));
    // The index decides which cumulative acknowledgement covers it.
    if (issue->caught_up == 0) out(issue->index);
    for (const Request& request : issue->requests) {
      const RequestState unanswered = request.is_open() ? RequestState::open : RequestState::waived;
      out(request.ability, request.answered != 0 ? RequestState::answered : unanswered);
      if (request.is_open()) out(request.actor);
    }
  }
}

void Snapshot::restore_keys(Reader& in, SourceModel& model) {
  const auto clock = in.get<KeyClock>();
  model.keys_.restore(clock, in.get<bool>());
  for (std::size_t left = in.get(); left != 0; --left) {
    Key key = 0;
    Key parent = 0;
    Seq issued = 0;
    std::uint8_t flags = 0;
    std::uint16_t requests = 0;
    in(key, parent, issued, flags, requests);
    const auto when = [&](IssueFlag flag) { return (flags & flag) != 0 ? issued : 0; };
    const KeyIndex index = when(kCaughtUp) == 0 ? in.get<KeyIndex>() : clock.locate(key);
    Issue& issue = model.keys_.restore(key, parent, index, issued, when(kVoid) != 0);
    issue.swept = when(kSwept) != 0;
    issue.caught_up = when(kCaughtUp);
    issue.rejected = when(kRejected);
    issue.rejected_itself = when(kRejectedItself) != 0;
    issue.may_get_late_answer = when(kMayGetLateAnswer) != 0;
    if (when(kDependent) != 0 && issue.chain.depth == 0) issue.chain.depth = 1;
    issue.requests.resize(requests);
    for (Request& request : issue.requests) {
      request = {.ability = in.get<Name>(), .sent = issued};
      const auto state = in.get<RequestState>();
      request.answered = state == RequestState::answered ? issued : 0;
      request.waived = state == RequestState::waived;
      if (!request.is_open()) continue;
      in(request.actor);
      ++issue.owed.verdicts;
    }
    model.keys_.refresh(issue);
  }
}

void Snapshot::save_actors(Writer& out, const SourceModel& model) {
  out(model.actors().size());
  for (const auto& [name, actor] : model.actors()) {
    std::vector<Name> loose;
    for (const auto& [tag, holders] : actor.tags()) {
      if (holders.loose) loose.push_back(tag);
    }
    out(name, loose, actor.attributes.size());
    for (const auto& [attribute, value] : actor.attributes) out(attribute, value.base());
  }
  const std::vector<const SideEffect*> live = model.side_effects_.oldest_first();
  out(live.size());
  for (const SideEffect* effect : live) {
    out(effect->handle, effect->actor);
    side_effect_fields(out, *effect);
  }
}

void Snapshot::restore_actors(Reader& in, SourceModel& model) {
  for (std::size_t actors = in.get(); actors != 0; --actors) {
    Actor& actor = model.actors_[in.get<Name>()];
    for (const Name tag : in.get<std::vector<Name>>()) actor.set_loose_tag(tag, true, 0);
    for (std::size_t attributes = in.get(); attributes != 0; --attributes) {
      Attribute& attribute = actor.attributes[in.get<Name>()];
      attribute.set_base(in.get<Attribute::Base>(), 0);
    }
  }
  for (std::size_t left = in.get(); left != 0; --left) {
    const auto handle = in.get<Handle>();
    SideEffect& effect = model.add(handle, in.get<Name>());
    side_effect_fields(in, effect);
    if (!effect.is_action) model.attach(effect);
    if (model.keys_.find(effect.issue()) != nullptr) model.bind(effect, *model.keys_.find(effect.key));
  }
}

void Snapshot::save_absences(Writer& out, const SourceModel& model) {
  out(model.absences_.all().size());
  for (const auto& [handle, absence] : model.absences_.all()) {
    out(handle, absence.effect.actor, absence.removed, absence.issue.key, absence.issue.issued);
    side_effect_fields(out, absence.effect);
  }
}

void Snapshot::restore_absences(Reader& in, SourceModel& model) {
  for (std::size_t left = in.get(); left != 0; --left) {
    Absence absence;
    in(absence.effect.handle, absence.effect.actor, absence.removed, absence.issue.key, absence.issue.issued);
    side_effect_fields(in, absence.effect);
    model.add_absence(std::move(absence));
  }
}

void Snapshot::save_activations(Writer& out, const SourceModel& model) {
  out(model.activations_.all().size());
  for (const auto& [id, activation] : model.activations_.all()) {
    const Ability* ability = model.activations_.find_ability(id.first, id.second);
    out(id.first, id.second, id.third, static_cast<Key>(id.number), activation.running);
    if (activation.running != 0)
      out(activation.started, activation.server_key, ability->last_client, ability->last_key);
  }
}

void Snapshot::restore_activations(Reader& in, SourceModel& model) {
  for (std::size_t left = in.get(); left != 0; --left) {
    ActivationId id;
    std::uint64_t running = 0;
    in(id.actor, id.ability, id.client, id.key, running);
    if (running == 0) continue;
    Ability& ability = model.activations_.ability(id.actor, id.ability);
    Activation& activation = model.activations_.start(id, ability, 0);
    in(activation.started, activation.server_key, ability.last_client, ability.last_key);
    activation.running = running;
    ability.running += running - 1;
  }
}

}  // namespace hindsight::replay
