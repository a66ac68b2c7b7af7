#include "replay/verify/match_verifier.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/check/reporter.hpp"
#include "replay/keys/key_model.hpp"
#include "replay/ticks/tick_model.hpp"
#include "replay/verify/recording_rules.hpp"
#include "replay/verify/verify_report.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {
namespace {

struct ModelKind {
  std::unique_ptr<Model> (*make)(CheckedMatch& match);
  void (*list_rules)(std::vector<const RuleInfo*>& infos);
};

// To add a model, name it here.
constexpr std::array kModels = {ModelKind{make_key_model, list_key_rules},
                                ModelKind{make_tick_model, list_tick_rules},
                                ModelKind{make_recording_model, list_recording_rules}};

// Adds to a total what this thread allocates through the counted containers while it lives.
class Meter {
 public:
  explicit Meter(std::int64_t& total) : total_(&total) {}
  Meter(Meter&&) = delete;
  ~Meter() { *total_ += counted_bytes - before_; }

 private:
  std::int64_t* total_;
  std::int64_t before_ = counted_bytes;
};

// What one source's events were, whatever any model made of them.
struct Census {
  CheckedSource* source = nullptr;
  std::uint64_t events = 0;
  std::uint64_t judged = 0;
  std::uint64_t of_ticks = 0;  // Of those judged.
  std::uint64_t steps = 0;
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

  bool has_only_ticks() const { return of_ticks != 0 && of_ticks == judged; }
  bool is_subject_to(const RuleInfo& rule) const {
    if (rule.judges == Judges::ticks) return of_ticks != 0;
    return rule.judges == Judges::any_recording || !has_only_ticks();
  }

  void count(const EventBody& body) {
    ++events;
    steps += std::holds_alternative<event::TickSimulated>(body) ? 1 : 0;
    confirmed += std::holds_alternative<event::ActivationConfirmed>(body) ? 1 : 0;
    rejected += std::holds_alternative<event::ActivationRejected>(body) ? 1 : 0;
    if (!class_of(body).remark) {
      ++judged;
      of_ticks += is_about_ticks(body) ? 1 : 0;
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
    if (!census.is_subject_to(*rule)) continue;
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
  if (!source.status().started && source.status().past_limit.empty() &&
      std::ranges::count(match.pruned, source.name) != 0)
    summary.shortfall = "was pruned in part";
  note_shortcomings(match, source, census, summary);
  summary.skipped = std::move(source.skipped);
  summary.has_only_ticks = census.has_only_ticks();
  summary.steps = census.steps;
  summary.is_past_limit = !source.status().past_limit.empty();
  summary.labels = source.start.labels_as_text();
  summary.wall_time = source.start.wall_time;
  std::ranges::sort(summary.skipped, {}, &Skipped::reason);
  for (Skipped& skipped : summary.skipped) std::ranges::sort(skipped.rules, {}, &RuleInfo::name);
  return summary;
}

// No rule has judged it, and the others could not be compared with it.
SourceSummary summary_of_pruned(Name name) {
  const std::string reason = "was pruned";
  return {.name = std::string(name.text()),
          .role = {},
          .shortfall = reason,
          .unchecked = {all_rules().begin(), all_rules().end()},
          .skipped = {{reason, comparing_rules()}},
          .is_pruned = true};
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
  const Names* names = nullptr;
  CountedVector<Census> censuses{};  // By place.
  std::vector<std::unique_ptr<Model>> models{};
  std::int64_t bytes = 0;
  std::string why_set_aside{};
};

MatchVerifier::MatchVerifier(std::string match, VerifyOptions options,
                             std::function<void(Finding)> on_finding, const Names* names)
    : state_(std::make_unique<State>(
          State{{std::move(match), std::move(options), std::move(on_finding)}, names})) {
  for (const ModelKind& kind : kModels) state_->models.push_back(kind.make(state_->match));
  if (const auto& make = state_->match.options.extra_model) state_->models.push_back(make(state_->match));
}

MatchVerifier::MatchVerifier(MatchVerifier&&) noexcept = default;
MatchVerifier& MatchVerifier::operator=(MatchVerifier&&) noexcept = default;
MatchVerifier::~MatchVerifier() = default;

MatchVerifier::Place MatchVerifier::add_source(Name name) {
  const Meter meter(state_->bytes);
  CheckedMatch& match = state_->match;
  CheckedSource& source = match.source_named(name);
  if (!std::exchange(source.present, true)) {
    ++match.present;
    match.note_change(source);
    state_->censuses.resize(match.sources.size());
    state_->censuses[source.place].source = &source;
    if (!state_->why_set_aside.empty()) source.stream.give_up(PastLimit(state_->why_set_aside));
  }
  return source.place;
}

void MatchVerifier::add_pruned_source(Name name) { state_->match.pruned.push_back(name); }

void MatchVerifier::feed(Place place, const Event& event) {
  constexpr std::uint64_t kEventsPerLook = 64;
  Census& census = state_->censuses[place];
  CheckedSource& source = *census.source;
  const SourceStatus& status = source.status();
  if (event.seq <= status.seq) return;
  const StreamStep step = source.stream.advance(event);
  if (step.changes_standing) state_->match.note_change(source);
  if (step.last == 0) source.start = SourceStart::of(event);
  census.count(event.body);
  if (!status.past_limit.empty()) return;
  try {
    const Meter meter(state_->bytes);
    for (const auto& model : state_->models) model->feed(source, event, step);
    if (status.stopped) {
      for (const auto& model : state_->models) model->retire(source);
    }
  } catch (const PastLimit& limit) {
    source.stream.give_up(limit);
    state_->match.note_change(source);
  }
  const std::uint64_t budget = state_->match.options.match_memory;
  if (census.events % kEventsPerLook == 1 && memory() > budget)
    set_aside(fmt::format("the match needs more than {} MiB of memory (--match-memory)", budget >> 20U));
}

const std::string& MatchVerifier::why_set_aside() const { return state_->why_set_aside; }

void MatchVerifier::set_aside(const std::string& why) {
  const Meter meter(state_->bytes);
  for (const auto& model : state_->models) model->abandon();
  state_->models.clear();
  state_->why_set_aside = why;
  for (CheckedSource& source : state_->match.sources) {
    if (source.present && source.status().past_limit.empty()) source.stream.give_up(PastLimit(why));
  }
}

std::uint64_t MatchVerifier::memory() const {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(state_->bytes, 0)) +
         (state_->names != nullptr ? state_->names->memory() : 0);
}

void MatchVerifier::seal() {
  assert(!state_->match.can_read_again);
  state_->match.sealed = true;
}

bool MatchVerifier::is_sealed() const { return state_->match.sealed; }

void MatchVerifier::close(Place place) {
  const Meter meter(state_->bytes);
  CheckedSource& source = state_->match.sources[place];
  source.closed = true;
  state_->match.note_change(source);
  if (source.status().stopped) return;
  for (const auto& model : state_->models) model->retire(source);
}

void MatchVerifier::expect_naming(Place server, Place client) {
  const Meter meter(state_->bytes);
  CheckedMatch::make_partners(state_->match.sources[server], state_->match.sources[client]);
}

void MatchVerifier::expect_no_other_namings() { state_->match.partners_known = true; }

void MatchVerifier::begin_backlog() { state_->match.has_backlog = true; }

void MatchVerifier::end_backlog() {
  const Meter meter(state_->bytes);
  state_->match.has_backlog = false;
  for (const auto& model : state_->models) model->end_backlog();
}

void MatchVerifier::allow_losing_step() {
  assert(!state_->match.sealed);
  state_->match.can_read_again = true;
}

bool MatchVerifier::has_lost_step() const {
  const auto has = [this](Role role) {
    return std::ranges::any_of(state_->match.sources, [&](auto& each) { return each.status().role == role; });
  };
  if (state_->match.outran_window && state_->match.can_read_again) return true;
  return (state_->match.lost_step || state_->match.put_off != 0) && has(Role::client) && has(Role::server);
}

const SourceStatus& MatchVerifier::status(Place place) const { return state_->match.sources[place].status(); }

bool MatchVerifier::is_ahead(Place place) const {
  const CheckedSource& source = state_->match.sources[place];
  if (!source.status().is_client()) return false;
  Pace pace = Pace::level;
  for (const auto& model : state_->models) pace = std::max(pace, model->pace_of(source));
  return pace == Pace::ahead;
}

bool MatchVerifier::may_have_peers() const { return state_->match.has_ticks; }

std::vector<SourceSummary> MatchVerifier::finish() {
  const Meter meter(state_->bytes);
  CheckedMatch& match = state_->match;
  // What is noted as skipped at this end must not be counted again at the next.
  std::vector<std::vector<Skipped>> skipped;
  skipped.reserve(match.sources.size());
  for (const CheckedSource& source : match.sources) skipped.push_back(source.skipped);
  const bool was_sealed = std::exchange(match.sealed, true);
  for (const auto& model : state_->models) model->finish();
  match.sealed = was_sealed;
  std::vector<SourceSummary> summaries;
  for (CheckedSource& source : match.sources) {
    if (source.present) summaries.push_back(summary_of(match, source, state_->censuses[source.place]));
    source.skipped = std::move(skipped[source.place]);
  }
  for (const Name name : match.pruned) {
    const auto known = match.places.find(name);
    if (known == match.places.end() || !match.sources[known->second].present)
      summaries.push_back(summary_of_pruned(name));
  }
  std::ranges::sort(summaries, {}, &SourceSummary::name);
  return summaries;
}

}  // namespace hindsight::replay
