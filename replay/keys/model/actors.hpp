#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <hindsight/events.hpp>

#include "replay/keys/model/side_effect.hpp"

namespace hindsight::replay {

// Whether two values of an attribute count as the same.
bool values_agree(double a, double b);

// Whether two applications of an effect do the same to each attribute, in whatever order or pieces. An empty
// list may merely not have been recorded, so it agrees with any.
bool amounts_agree(std::span<const Modifier> a, std::span<const Modifier> b);

// A total that terms join and leave. Rounding is carried along, so a huge term leaves no trace behind.
class RunningSum {
 public:
  void add(double term);
  void remove(double term);
  double value() const { return sum_ + error_; }

 private:
  void accumulate(double term);

  double sum_ = 0;
  double error_ = 0;
  std::size_t terms_ = 0;
};

// One attribute of one actor. Its value is kept up as effects come and go, however many there are.
class Attribute {
 public:
  struct Base {
    double value = 0;
    double min = -std::numeric_limits<double>::infinity();
    double max = std::numeric_limits<double>::infinity();
    bool recorded = false;  // Otherwise the value is only assumed to have begun at 0.
  };

  const Base& base() const { return base_; }
  double current() const;
  // What current() would be if the effect were removed.
  double current_without(const SideEffect& effect, Name attribute) const;
  // What current() would be if, among overrides of the winning order, the last in rank won.
  double current_by_last_override() const;
  // Whether current() follows from recorded events alone.
  bool known() const { return base_.recorded || !overrides_.empty(); }
  Seq changed() const { return changed_; }

  void set_base(const Base& base, Seq seq);
  void execute(const Modifier& modifier, Seq seq);
  void attach(const Modifier& modifier, const SideEffect& effect);
  void detach(const Modifier& modifier, const SideEffect& effect, Seq seq);

 private:
  struct Totals {
    RunningSum add;
    RunningSum multiply;
    RunningSum divide;

    void remove(const Modifier& modifier);
  };

  double clamp(double value) const;
  double combine(const Totals& totals) const;

  Base base_;
  Totals totals_;
  std::map<std::pair<std::uint64_t, Seq>, double> overrides_;  // By SideEffect::rank.
  Seq changed_ = 0;
};

struct CueState {
  std::size_t listed = 0;  // By this many active effects.
  Handle last_listed_by = 0;
  Seq first_played = 0;  // As far as is remembered.
  Seq added = 0;
  Seq removed = 0;
  Seq unlisted = 0;  // When the last effect that listed it left.
  double unlisted_at = 0;

  bool is_on() const { return added > removed; }
};

// What a source's events say of one actor.
class Actor {
 public:
  struct Tag {
    std::size_t effects = 0;
    bool loose = false;  // It came from tags_changed.
  };

  SmallNameMap<Attribute> attributes;
  SmallNameMap<CueState> cues;
  // The latest event that changed it, and that event's time.
  Seq touched = 0;
  double touched_at = 0;
  bool has_had_prediction = false;

  // Whether it has a recorded base, a tag or a cue that is on.
  bool has_state_of_its_own() const;

  // Only those that are present.
  const NameMap<Tag>& tags() const { return tags_; }
  Seq tags_changed() const { return tags_changed_; }

  void attach(const SideEffect& effect);
  void detach(const SideEffect& effect, Seq seq);
  void set_loose_tag(Name tag, bool present, Seq seq);

 private:
  NameMap<Tag> tags_;
  Seq tags_changed_ = 0;
};

// A source's actors by name. Events come in runs about one actor, so it has the last one at hand.
class Actors {
 public:
  const NameMap<Actor>& all() const { return all_; }
  const Actor* find(Name name) const {
    return last_ != nullptr && name == last_name_ ? last_ : find_in(all_, name);
  }

  // Adds it if it is new, which may move the others.
  Actor& operator[](Name name) {
    if (last_ == nullptr || name != last_name_) {
      last_ = &all_[name];
      last_name_ = name;
    }
    return *last_;
  }

  void erase(Name name) {
    last_ = nullptr;
    all_.erase(name);
  }

  // As Purge.
  bool is_purge_due() const { return purge_.is_due(all_); }
  template <class IsDead>
  void purge(IsDead is_dead) {
    last_ = nullptr;
    purge_.when_due(all_, is_dead);
  }

 private:
  NameMap<Actor> all_;
  Purge purge_;
  Name last_name_{};
  Actor* last_ = nullptr;
};

}  // namespace hindsight::replay
