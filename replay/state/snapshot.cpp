#include "replay/state/snapshot.hpp"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "base/error/error.hpp"

namespace hindsight::replay {

// Integers are varints, a name's text is written only at its first use, and other values are copied as they
// are.
class Snapshot::Writer {
 public:
  std::string bytes;

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_same_v<Value, Name>) {
      const auto [known, is_new] = numbers_.try_emplace(value, numbers_.size());
      put(known->second);
      if (!is_new) return;
      put(value.text().size());
      bytes += value.text();
    } else if constexpr (std::is_same_v<Value, Modifier>) {
      (*this)(value.attribute, value.op, value.value);
    } else if constexpr (std::is_integral_v<Value>) {
      auto rest = static_cast<std::uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7U) bytes += static_cast<char>(rest | 0x80U);
      bytes += static_cast<char>(rest);
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      put(value.size());
      for (const auto& item : value) put(item);
    }
  }

  NameMap<std::size_t> numbers_;
};

class Snapshot::Reader {
 public:
  Reader(std::string_view bytes, Names& names) : bytes_(bytes), names_(&names) {}

  template <class... Values>
  void operator()(Values&... values) {
    ((values = get<Values>()), ...);
  }

  template <class Value = std::size_t>
  Value get() {
    Value value{};
    if constexpr (std::is_same_v<Value, Name>) {
      const std::size_t number = get();
      if (number == seen_.size()) seen_.push_back(names_->intern(take(get())));
      value = seen_.at(number);
    } else if constexpr (std::is_same_v<Value, Modifier>) {
      (*this)(value.attribute, value.op, value.value);
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(varint());
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      for (std::size_t left = get(); left != 0; --left) value.push_back(get<typename Value::value_type>());
    }
    return value;
  }

 private:
  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1)[0]);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  std::string_view take(std::size_t size) {
    if (size > bytes_.size()) throw Error("a snapshot is cut short");
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  std::string_view bytes_;
  Names* names_;
  std::vector<Name> seen_;
};

namespace {

// The fields that are saved as they are, for a Writer and a Reader alike.
template <class Archive, class Effect>
void side_effect_fields(Archive& archive, Effect& effect) {
  archive(effect.applied, effect.name, effect.actor, effect.issued, effect.order, effect.key,
          effect.server_key, effect.is_action, effect.origin, effect.undo_on, effect.modifiers, effect.tags,
          effect.cues);
}

// Of an issue, state depends only on whether these happened, not when.
enum IssueFlag : std::uint8_t {
  kSwept = 1,
  kCaughtUp = 2,
  kRejected = 4,
  kRejectedItself = 8,
  kDependent = 16
};

unsigned flags_of(const Issue& issue) {
  return (issue.swept ? kSwept : 0) | (issue.caught_up != 0 ? kCaughtUp : 0) |
         (issue.rejected != 0 ? kRejected : 0) | (issue.rejected_itself ? kRejectedItself : 0) |
         (issue.depth != 0 ? kDependent : 0);
}

}  // namespace

std::string Snapshot::save(const SourceModel& model) {
  Writer out;
  out(model.status_);
  save_keys(out, model);
  save_actors(out, model);
  save_activations(out, model);
  return std::move(out.bytes);
}

void Snapshot::restore(std::string_view bytes, Names& names, SourceModel& model) {
  Reader in(bytes, names);
  in(model.status_);
  restore_keys(in, model);
  restore_actors(in, model);
  restore_activations(in, model);
}

void Snapshot::save_keys(Writer& out, const SourceModel& model) {
  std::vector<const Issue*> issues;
  for (const Issue& issue : model.keys_.issues()) issues.push_back(&issue);
  const auto older = [](auto* a, auto* b) { return a->issued < b->issued; };
  // A counter that has wrapped leaves two sorted runs, which are slow to sort and quick to swap.
  std::rotate(issues.begin(), std::is_sorted_until(issues.begin(), issues.end(), older), issues.end());
  if (!std::is_sorted(issues.begin(), issues.end(), older)) std::sort(issues.begin(), issues.end(), older);
  out(model.keys_.clock(), issues.size());
  Seq previous = 0;
  for (const Issue* issue : issues) {
    out(issue->key, issue->parent, issue->issued - previous, flags_of(*issue), issue->requests.size());
    previous = issue->issued;
    for (const Request& request : issue->requests) out(request.ability, request.answered != 0);
  }
}

void Snapshot::restore_keys(Reader& in, SourceModel& model) {
  model.keys_.restore(in.get<KeyClock>());
  Seq issued = 0;
  for (std::size_t left = in.get(); left != 0; --left) {
    const Key key = in.get<Key>();
    const Key parent = in.get<Key>();
    issued += in.get<Seq>();
    Issue& issue = model.keys_.restore(key, parent, issued);
    const auto flags = in.get<unsigned>();
    const auto when = [&](IssueFlag flag) { return (flags & flag) != 0 ? issued : 0; };
    issue.swept = when(kSwept) != 0;
    issue.caught_up = when(kCaughtUp);
    issue.rejected = when(kRejected);
    issue.rejected_itself = when(kRejectedItself) != 0;
    if (when(kDependent) != 0 && issue.depth == 0) issue.depth = 1;
    issue.requests.resize(in.get());
    for (Request& request : issue.requests) {
      request = {.ability = in.get<Name>(), .sent = issued, .answered = in.get<bool>() ? issued : 0};
      if (request.answered == 0) ++issue.unanswered;
    }
    model.keys_.refresh(issue);
  }
}

void Snapshot::save_actors(Writer& out, const SourceModel& model) {
  out(model.actors_.size());
  for (const auto& [name, actor] : model.actors_) {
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
    out(effect->handle);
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
    SideEffect& effect = model.add(in.get<Handle>());
    side_effect_fields(in, effect);
    if (!effect.is_action) model.attach(effect);
    if (model.keys_.find(effect.issue()) != nullptr) model.bind(effect, *model.keys_.find(effect.key));
  }
}

void Snapshot::save_activations(Writer& out, const SourceModel& model) {
  out(model.activations_.all().size());
  for (const auto& [id, activation] : model.activations_.all()) {
    const Ability* ability = model.activations_.find_ability(id.first, id.second);
    out(id.first, id.second, id.third, id.number, activation.running);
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
