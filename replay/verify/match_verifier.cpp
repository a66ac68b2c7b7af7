#include "replay/verify/match_verifier.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/keys/key_model.hpp"
#include "replay/ticks/tick_model.hpp"
#include "replay/verify/census.hpp"
#include "replay/verify/recording_rules.hpp"
#include "schemas/events/names_memory.hpp"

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
         (state_->names != nullptr ? NamesMemory::of(*state_->names) : 0);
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
