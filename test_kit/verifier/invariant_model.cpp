#include "test_kit/verifier/invariant_model.hpp"

#include <fmt/format.h>

#include <map>

#include "replay/check/reporter.hpp"
#include "replay/check/rule_set.hpp"
#include "test_kit/verifier/rebuilt_actor.hpp"

namespace hindsight::test_kit {
namespace {

// The actor whose state the event is about to change, if any.
Name actor_changed_by(const EventBody& body, const replay::SourceModel& model) {
  return std::visit(
      [&]<class Body>(const Body& each) -> Name {
        if constexpr (std::is_same_v<Body, event::EffectRemoved>) {
          const replay::SideEffect* removed = model.side_effects().find(each.handle);
          return removed != nullptr && !removed->is_action ? removed->actor : Name();
        } else if constexpr (replay::kIsIn<Body, replay::List<event::EffectApplied, event::AttributeChanged,
                                                              event::TagsChanged, event::AbilityStarted,
                                                              event::AbilityEnded>>) {
          return each.actor;
        } else {
          return {};
        }
      },
      body);
}

// Holds one source's actors to the invariants. It looks after every change, so that a breach which lasts to
// the end of the frame is pinned on the event that began it.
class SourceWatch {
 public:
  SourceWatch(const replay::CheckedMatch& match, replay::CheckedSource& source,
              std::span<const Invariant> invariants, Coverage& coverage)
      : reporter_(match, source), replayed_(source.name), invariants_(invariants), coverage_(coverage) {}

  void feed(const Event& event, const replay::StreamStep& step) {
    if (!reporter_.can_judge(kInvariantRule.needs)) return;
    if (step.frame_ended) end_frame({step.last_frame, step.last});
    const Name actor = actor_changed_by(event.body, replayed_.model());
    note_before(event.body);
    replayed_.apply(event);
    if (actor) look_at(actor, event.seq);
    for (const Name other : std::exchange(interrupted_, {})) look_at(other, event.seq);
  }

 private:
  // An actor that has changed in this frame.
  struct Changed {
    Overshoots overshoots;
    std::map<std::size_t, Seq> broken_since;  // By invariant.
  };

  void note_before(const EventBody& body) {
    if (const auto* applied = std::get_if<event::EffectApplied>(&body)) {
      if (applied->instant && applied->origin == Origin::authority) note_overshoots(*applied);
    } else if (const auto* set = std::get_if<event::AttributeChanged>(&body)) {
      add_name(coverage_.attributes, set->attribute.text());
      const replay::Attribute* known = replayed_.model().find_attribute(set->actor, set->attribute);
      const replay::Attribute::Base before = known != nullptr ? known->base() : replay::Attribute::Base();
      const double kept =
          std::min(std::max(set->base, set->min.value_or(before.min)), set->max.value_or(before.max));
      changed_[set->actor].overshoots[set->attribute] = set->base - kept;
    } else if (const auto* destroyed = std::get_if<event::ActorDestroyed>(&body)) {
      changed_.erase(destroyed->actor);
    } else if (const auto* ended = std::get_if<event::WorldEnded>(&body)) {
      if (!ended->client) return changed_.clear();
      for (const replay::ActivationId& id : replayed_.model().activations().running_for(ended->client))
        interrupted_.push_back(id.actor);
    }
  }

  // Executes the effect on two copies of each attribute, with its limits and without.
  void note_overshoots(const event::EffectApplied& applied) {
    for (const Modifier& first : applied.modifiers) {
      const replay::Attribute* known = replayed_.model().find_attribute(applied.actor, first.attribute);
      if (known == nullptr) continue;
      if (&*std::ranges::find(applied.modifiers, first.attribute, &Modifier::attribute) != &first) continue;
      double& overshoot = changed_[applied.actor].overshoots[first.attribute];
      replay::Attribute limited = *known;
      replay::Attribute unlimited = without_limits(*known, known->base().value + overshoot);
      for (const Modifier& modifier : applied.modifiers) {
        if (modifier.attribute != first.attribute) continue;
        limited.execute(modifier, 0);
        unlimited.execute(modifier, 0);
      }
      overshoot = unlimited.base().value - limited.base().value;
    }
  }

  RebuiltActor rebuilt(Name actor, const Changed& changed, std::size_t invariant) {
    return {replayed_.model(), actor, changed.overshoots, coverage_.asked[invariant], coverage_.matched_tags};
  }

  void look_at(Name actor, Seq seq) {
    add_name(coverage_.actors, actor.text());
    Changed& changed = changed_[actor];
    for (std::size_t i = 0; i < invariants_.size(); ++i) {
      const Invariant& invariant = invariants_[i];
      if (!invariant.actor.empty() && invariant.actor != actor.text()) continue;
      if (invariant.side && invariant.side != reporter_.status().role) continue;
      if (reported_.contains({actor.id(), i})) continue;
      if (rebuilt(actor, changed, i).satisfies(invariant)) {
        changed.broken_since.erase(i);
      } else if (invariant.after_every_event) {
        report(actor, changed, i, seq, nullptr);
      } else {
        changed.broken_since.try_emplace(i, seq);
      }
    }
  }

  void end_frame(const replay::fact::FrameEnded& frame) {
    for (const auto& [actor, changed] : changed_) {
      for (const auto& [invariant, seq] : changed.broken_since)
        report(actor, changed, invariant, seq, &frame);
    }
    changed_.clear();
  }

  void report(Name actor, const Changed& changed, std::size_t place, Seq seq,
              const replay::fact::FrameEnded* frame) {
    const Invariant& invariant = invariants_[place];
    reported_.emplace(actor.id(), place);
    reporter_.report(kInvariantRule,
                     {.seq = seq,
                      .actor = actor,
                      .topic = topics_.intern(invariant.name),
                      .message = fmt::format("\"{}\" does not hold for {}", invariant.name, actor.text()),
                      .frame = frame,
                      .state = rebuilt(actor, changed, place).describe(invariant)});
  }

  replay::Reporter reporter_;
  replay::ReplayedSource replayed_;
  std::span<const Invariant> invariants_;
  Coverage& coverage_;
  replay::SmallNameMap<Changed> changed_;
  std::vector<Name> interrupted_;  // Actors whose abilities the present event ends without naming them.
  std::set<std::pair<std::uint32_t, std::size_t>> reported_;  // Actors' ids, and invariants.
  Names topics_;
};

class InvariantModel final : public replay::Model {
 public:
  InvariantModel(replay::CheckedMatch& match, std::span<const Invariant> invariants, Coverage& coverage)
      : match_(match), invariants_(invariants), coverage_(coverage) {
    coverage = Coverage();
    coverage.asked.resize(invariants.size());
  }

  void feed(replay::CheckedSource& source, const Event& event, const replay::StreamStep& step) override {
    watches_.try_emplace(source.place, match_, source, invariants_, coverage_)
        .first->second.feed(event, step);
  }

 private:
  replay::CheckedMatch& match_;
  std::span<const Invariant> invariants_;
  Coverage& coverage_;
  std::map<std::size_t, SourceWatch> watches_;  // By place.
};

}  // namespace

std::unique_ptr<replay::Model> make_invariant_model(replay::CheckedMatch& match,
                                                    std::span<const Invariant> invariants,
                                                    Coverage& coverage) {
  return std::make_unique<InvariantModel>(match, invariants, coverage);
}

}  // namespace hindsight::test_kit
