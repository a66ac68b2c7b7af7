#include "replay/verify/match_verifier.hpp"

#include <algorithm>
#include <array>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/check/reporter.hpp"
#include "replay/keys/key_model.hpp"
#include "replay/verify/recording_rules.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {
namespace {

struct ModelKind {
  std::unique_ptr<Model> (*make)(CheckedMatch& match);
  void (*list_rules)(std::vector<const RuleInfo*>& infos);
};

// To add a model, name it here.
constexpr std::array kModels = {ModelKind{make_key_model, list_key_rules},
                                ModelKind{make_recording_model, list_recording_rules}};

// What one source's events were, whatever any model made of them.
struct Census {
  CheckedSource* source = nullptr;
  std::uint64_t events = 0;
  std::uint64_t judged = 0;
  std::uint64_t confirmed = 0;
  std::uint64_t rejected = 0;
  std::uint64_t unknown = 0;
  // The first few of each.
  std::vector<Name> unknown_types;
  std::vector<Name> unknown_traits;

  static void note(std::vector<Name>& names, Name name) {
    constexpr std::size_t kNamed = 5;
    if (names.size() < kNamed && std::ranges::find(names, name) == names.end()) names.push_back(name);
  }

  void count(const EventBody& body) {
    ++events;
    confirmed += std::holds_alternative<event::ActivationConfirmed>(body) ? 1 : 0;
    rejected += std::holds_alternative<event::ActivationRejected>(body) ? 1 : 0;
    if (!class_of(body).remark) {
      ++judged;
    } else if (const auto* strange = std::get_if<event::Unknown>(&body)) {
      ++unknown;
      note(unknown_types, strange->type);
    } else if (const auto* started = std::get_if<event::SourceStarted>(&body)) {
      for (const Name trait : started->traits) {
        if (!Traits().set(trait.text())) note(unknown_traits, trait);
      }
    }
  }
};

std::string listed(const std::vector<Name>& names) {
  std::string text;
  for (const Name name : names) text.append(text.empty() ? "" : ", ").append(name.text());
  return text;
}

// Adds to the source's skipped checks those that follow from what kind of recording it is.
void note_shortcomings(const CheckedMatch& match, CheckedSource& source, const Census& census,
                       SourceSummary& summary) {
  Reporter reporter(match, source);
  const SourceStatus& status = source.status();
  for (const RuleInfo* rule : all_rules()) {
    const bool lacks_events = !reporter.can_judge(rule->needs) || !status.past_limit.empty();
    const bool lacks_clock = rule->uses_clock && !status.has_clock;
    if (lacks_events || lacks_clock) summary.unchecked.push_back(rule);
    if (lacks_events) {
      reporter.skip(*rule, summary.shortfall, 0);
    } else if (census.judged != 0 && lacks_clock) {
      reporter.skip(*rule, kNoClock, 0);
    } else if (census.judged != 0 && rule->uses_frames && !status.has_frames) {
      reporter.skip(*rule, "has no frames, so only its end counted as the end of one", 0);
    }
  }
  if (!status.partial && !status.whole()) source.skipped.push_back({summary.shortfall, {}});
  if (census.unknown != 0) {
    source.skipped.push_back(
        {fmt::format("has events that this build does not know ({})", listed(census.unknown_types)),
         {},
         census.unknown});
    if (census.judged == 0 && summary.shortfall.empty())
      summary.shortfall = "has nothing that this build can judge";
  }
  if (!census.unknown_traits.empty()) {
    source.skipped.push_back(
        {fmt::format("has traits that this build does not know ({})", listed(census.unknown_traits)), {}});
  }
}

SourceSummary summary_of(const CheckedMatch& match, CheckedSource& source, const Census& census) {
  SourceSummary summary{std::string(source.name.text()),
                        source.status().role,
                        census.events,
                        census.confirmed,
                        census.rejected,
                        source.status().shortfall(),
                        {},
                        {}};
  note_shortcomings(match, source, census, summary);
  summary.skipped = std::move(source.skipped);
  summary.is_past_limit = !source.status().past_limit.empty();
  std::ranges::sort(summary.skipped, {}, &Skipped::reason);
  for (Skipped& skipped : summary.skipped) std::ranges::sort(skipped.rules, {}, &RuleInfo::name);
  return summary;
}

}  // namespace

std::span<const RuleInfo* const> all_rules() {
  static const std::vector<const RuleInfo*> all = [] {
    std::vector<const RuleInfo*> infos;
    for (const ModelKind& kind : kModels) kind.list_rules(infos);
    std::vector<const RuleInfo*> errors_first;
    for (const Severity severity : {Severity::error, Severity::warning}) {
      std::ranges::copy_if(infos, std::back_inserter(errors_first),
                           [&](auto* rule) { return rule->severity == severity; });
    }
    return errors_first;
  }();
  return all;
}

const RuleInfo& rule_named(std::string_view name) {
  for (const RuleInfo* rule : all_rules()) {
    if (rule->name == name) return *rule;
  }
  throw Error("there is no rule named {}; `hindsight rules` lists them", in_quotes(name));
}

// The models point into the match, so it stays where it is when the verifier moves.
struct MatchVerifier::State {
  CheckedMatch match;
  std::vector<Census> censuses{};  // By place.
  std::vector<std::unique_ptr<Model>> models{};
};

MatchVerifier::MatchVerifier(std::string match, VerifyOptions options,
                             std::function<void(Finding)> on_finding)
    : state_(std::make_unique<State>(State{{std::move(match), std::move(options), std::move(on_finding)}})) {
  for (const ModelKind& kind : kModels) state_->models.push_back(kind.make(state_->match));
}

MatchVerifier::MatchVerifier(MatchVerifier&&) noexcept = default;
MatchVerifier& MatchVerifier::operator=(MatchVerifier&&) noexcept = default;
MatchVerifier::~MatchVerifier() = default;

MatchVerifier::Place MatchVerifier::add_source(Name name) {
  CheckedSource& source = state_->match.source_named(name);
  if (!std::exchange(source.present, true)) {
    ++state_->match.changes;
    state_->censuses.resize(state_->match.sources.size());
    state_->censuses[source.place].source = &source;
  }
  return source.place;
}

void MatchVerifier::feed(Place place, const Event& event) {
  Census& census = state_->censuses[place];
  CheckedSource& source = *census.source;
  const SourceStatus& status = source.status();
  if (event.seq <= status.seq) return;
  const StreamStep step = source.stream.advance(event);
  if (step.changes_standing) ++state_->match.changes;
  census.count(event.body);
  if (!status.past_limit.empty()) return;
  try {
    for (const auto& model : state_->models) model->feed(source, event, step);
  } catch (const PastLimit& limit) {
    source.stream.give_up(limit);
    ++state_->match.changes;
  }
}

bool MatchVerifier::all_stopped() const {
  const auto& sources = state_->match.sources;
  return !sources.empty() &&
         std::ranges::all_of(sources, [](auto& each) { return !each.present || each.status().stopped; });
}

void MatchVerifier::seal() {
  state_->match.sealed = true;
  ++state_->match.changes;
}

void MatchVerifier::close(Place place) {
  state_->match.sources[place].closed = true;
  ++state_->match.changes;
}

const SourceStatus& MatchVerifier::status(Place place) const { return state_->match.sources[place].status(); }

bool MatchVerifier::is_ahead(Place place) const {
  const CheckedSource& source = state_->match.sources[place];
  return source.status().is_client() &&
         std::ranges::any_of(state_->models, [&](auto& model) { return model->is_ahead(source); });
}

std::vector<SourceSummary> MatchVerifier::finish() {
  seal();
  for (const auto& model : state_->models) model->finish();
  std::vector<SourceSummary> summaries;
  for (CheckedSource& source : state_->match.sources) {
    if (source.present)
      summaries.push_back(summary_of(state_->match, source, state_->censuses[source.place]));
  }
  std::ranges::sort(summaries, {}, &SourceSummary::name);
  return summaries;
}

}  // namespace hindsight::replay
