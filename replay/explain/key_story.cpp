#include "replay/explain/key_story.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <variant>

#include "replay/explain/clock_alignment.hpp"
#include "replay/narrate/describe.hpp"
#include "replay/narrate/narrate.hpp"
#include "replay/narrate/source_walk.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

std::vector<ChainLink> chain_around(const std::vector<KeyEntry>& entries, std::size_t place) {
  while (entries[place].parent) place = *entries[place].parent;
  std::multimap<std::size_t, std::size_t> children;
  for (std::size_t child = entries.size() - 1; child > place; --child) {
    if (entries[child].parent) children.emplace(*entries[child].parent, child);
  }
  std::vector<ChainLink> chain;
  for (std::vector<std::pair<std::size_t, std::size_t>> to_visit = {{place, 0}}; !to_visit.empty();) {
    const auto [next, depth] = to_visit.back();
    to_visit.pop_back();
    chain.push_back({entries[next], depth});
    for (auto [child, end] = children.equal_range(next); child != end; ++child) {
      to_visit.emplace_back(child->second, depth + 1);
    }
  }
  if (chain.size() == 1) chain.clear();
  return chain;
}

class Storyteller {
 public:
  Storyteller(const Match& match, const KeyEntry& entry) : ids_(match) {
    story.match = match.name();
    story.key = entry;
  }

  // The client knows the chain and the outcome best, so its entry replaces a server's.
  void ask_client(const std::vector<KeyEntry>& entries) {
    std::optional<std::size_t> place;
    for (std::size_t each = 0; each < entries.size(); ++each) {
      if (entries[each].id == story.key.id && (!place || entries[each].seq == story.key.seq)) place = each;
    }
    if (!place) return;
    story.key = entries[*place];
    story.chain = chain_around(entries, *place);
    for (auto above = story.key.parent; above; above = entries[*above].parent)
      ancestors_[entries[*above].id] = true;
    client_from_ = story.key.seq;
    const auto again = std::find_if(entries.begin() + static_cast<std::ptrdiff_t>(*place) + 1, entries.end(),
                                    [&](const KeyEntry& each) { return each.id == story.key.id; });
    if (again != entries.end()) client_until_ = again->seq;
  }

  void read(std::size_t source) {
    SourceWalk walk(ids_, source);
    const bool on_client = walk.model().name() == story.key.id.client;
    while (const Event* event = walk.next()) {
      if (!walk.model().status().past_limit.empty()) break;
      messages_.read(source, walk, *event);
      if (!on_client && walk.model().status().is_client()) continue;
      if (on_client && (event->seq < client_from_ || event->seq >= client_until_)) continue;
      const bool own = walk.key() == story.key.id || walk.window_key() == story.key.id;
      const bool from_above =
          std::holds_alternative<event::ActivationRejected>(event->body) && ancestors_.contains(walk.key());
      if (own && walk.key() != story.key.id) activation_ = walk.key();
      const bool ends_activation = activation_ && walk.key() == activation_ &&
                                   std::holds_alternative<event::AbilityEnded>(event->body);
      const bool ends_prediction = on_client && note_ends(walk, *event);
      const bool answers = on_client && event->seq == story.key.answered;
      if (!own && !from_above && !ends_activation && !ends_prediction && !answers) continue;

      story.steps.push_back({walk.cite(), on_client});
      step_sources_.push_back(source);
      if (!own) continue;
      server_saw_it_ |= !on_client;
      std::visit([&](const auto& body) { follow(walk, body); }, event->body);
    }
    if (on_client) client_restarts_ = walk.model().keys().clock().restarts();
    const KeyClock* seen = walk.model().clock_of(story.key.id.client);
    story.pairing_is_unsure |=
        seen != nullptr && client_restarts_.value_or(seen->restarts()) != seen->restarts();
  }

  void conclude() {
    const std::vector<SourceClock> clocks = align_clocks(ids_.match(), messages_.finish());
    for (std::size_t step = 0; step < story.steps.size(); ++step)
      story.steps[step].aligned_time = clocks[step_sources_[step]].time_of(story.steps[step].event);
    const auto rank = [](const StoryStep& step) {
      return std::tuple(step.aligned_time, !step.on_client, step.event.seq, step.event.source);
    };
    std::sort(story.steps.begin(), story.steps.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
    for (PredictionFate& fate : story.predictions) {
      if (fate.kind == PredictionFate::Kind::effect && server_saw_it_) compare_with_server(fate);
    }
  }

  bool concerns_it(const Finding& finding) const {
    const bool is_its_key =
        finding.key() == story.key.id.number() || (activation_ && finding.key() == activation_.number());
    if (!is_its_key || finding.subject.owner != story.key.id.client.text()) return false;
    return std::any_of(story.steps.begin(), story.steps.end(), [&](const StoryStep& step) {
      return std::any_of(finding.evidence.begin(), finding.evidence.end(), [&](const Evidence& cited) {
        return cited.seq == step.event.seq && cited.source == step.event.source;
      });
    });
  }

  KeyStory story;

 private:
  template <class Body>
  void follow(const SourceWalk&, const Body&) {}

  void follow(const SourceWalk& walk, const event::EffectApplied& applied) {
    if (applied.origin == Origin::predicted) predict(walk, applied.handle, applied.modifiers);
    if (applied.origin == Origin::authority) {
      applied_.emplace(std::pair(applied.actor.text(), applied.effect.text()),
                       std::vector(applied.modifiers.begin(), applied.modifiers.end()));
    }
  }

  void follow(const SourceWalk& walk, const event::ActionPredicted& predicted) {
    predict(walk, predicted.handle, {});
  }

  void follow(const SourceWalk& walk, const event::EffectRemoved& removed) {
    const Absence* absence = walk.model().absences().find(removed.handle);
    if (absence == nullptr || absence->removed != walk.model().status().seq) return;
    live_[removed.handle] = story.predictions.size();
    PredictionFate& fate = story.predictions.emplace_back();
    fate.name = absence->effect.name.text();
    fate.actor = absence->effect.actor.text();
    fate.kind = PredictionFate::Kind::removal;
    fate.made = walk.cite();
  }

  void predict(const SourceWalk& walk, Handle handle, std::span<const Modifier> modifiers) {
    const SideEffect& live = *walk.model().side_effects().find(handle);
    // An effect that comes back from a predicted removal takes up its old fate.
    if (const auto known = places_.find(live.applied); known != places_.end()) {
      live_[handle] = known->second;
      story.predictions[known->second].ended.reset();
      story.predictions[known->second].how = {};
      return;
    }
    places_[live.applied] = story.predictions.size();
    live_[handle] = story.predictions.size();
    PredictionFate& fate = story.predictions.emplace_back();
    fate.name = live.name.text();
    fate.actor = live.actor.text();
    fate.kind = live.is_action ? PredictionFate::Kind::action : PredictionFate::Kind::effect;
    fate.is_stack = live.is_stack;
    fate.made = walk.cite();
    fate.modifiers.assign(modifiers.begin(), modifiers.end());
  }

  // Returns whether the event ended any of the key's predictions.
  bool note_ends(const SourceWalk& walk, const Event& event) {
    if (class_of(event.body).stateless) return false;
    return 0 != std::erase_if(live_, [&](const auto& entry) {
             PredictionFate& fate = story.predictions[entry.second];
             const SideEffect* live = walk.model().side_effects().find(entry.first);
             const Absence* absence = walk.model().absences().find(entry.first);
             if (live != nullptr && live->applied == fate.made.seq) return false;
             if (absence != nullptr && absence->removed == fate.made.seq) return false;
             fate.ended = walk.cite();
             fate.how = end_by(event.body, fate.kind == PredictionFate::Kind::removal, absence != nullptr);
             return true;
           });
  }

  static PredictionFate::End end_by(const EventBody& body, bool of_removal, bool is_absent) {
    using End = PredictionFate::End;
    if (class_of(body).opens_handle) return of_removal ? End::brought_back : End::restated;
    if (class_of(body).closes_handle && of_removal) return is_absent ? End::passed_on : End::removed_for_good;
    if (std::holds_alternative<event::WorldEnded>(body)) return End::went_with_world;
    if (std::holds_alternative<event::ActorDestroyed>(body)) return End::went_with_actor;
    return is_rollback(body) ? End::rolled_back : End::ended;
  }

  void compare_with_server(PredictionFate& fate) const {
    const auto [first, last] = applied_.equal_range({fate.actor, fate.name});
    fate.applied_by_server = first != last;
    const auto agrees = [&](const auto& entry) { return amounts_agree(fate.modifiers, entry.second); };
    if (first != last && std::none_of(first, last, agrees)) fate.server_modifiers = first->second;
  }

  KeyIds ids_;
  MessageFinder messages_;
  std::vector<std::size_t> step_sources_;
  KeyIdMap<bool> ancestors_;
  Seq client_from_ = 0;
  Seq client_until_ = std::numeric_limits<Seq>::max();
  bool server_saw_it_ = false;
  std::optional<std::int64_t> client_restarts_;  // The client is read first.
  KeyId activation_;                             // The one that the key carried data for.
  std::map<Handle, std::size_t> live_;           // Places in story.predictions.
  std::map<Seq, std::size_t>
      places_;  // The same for effects and actions, live or not, by when they were made.
  std::multimap<std::pair<std::string_view, std::string_view>, std::vector<Modifier>>
      applied_;  // By actor and effect.
};

}  // namespace

KeyStory tell_story(const Match& match, const KeyList& list, std::size_t place,
                    const VerifyOptions& options) {
  const KeyEntry& entry = list.entries.at(place);
  Storyteller teller(match, entry);
  const auto sources = match.sources();
  const std::size_t client = std::find(sources.begin(), sources.end(), entry.id.client) - sources.begin();
  if (client != sources.size()) {
    if (list.source == client) {
      teller.ask_client(list.entries);
    } else {
      teller.ask_client(list_keys(match, client).entries);
    }
    teller.read(client);
  }
  for (std::size_t source = 0; source < sources.size(); ++source) {
    if (source != client) teller.read(source);
  }
  teller.conclude();

  std::vector<Finding>& findings = teller.story.findings;
  verify_match(match, options, [&](Finding finding) {
    if (teller.concerns_it(finding)) findings.push_back(std::move(finding));
  });
  std::sort(findings.begin(), findings.end(), comes_before);
  narrate(match, findings);
  return std::move(teller.story);
}

}  // namespace hindsight::replay
