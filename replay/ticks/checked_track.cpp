#include "replay/ticks/checked_track.hpp"

#include <algorithm>

namespace hindsight::replay::ticks {
namespace {

// Whether a track's source was whole when it settled a tick is part of that tick.
struct AnyRecording {
  static bool can_judge(Needs /*needs*/) { return true; }
};

void set_counted(bool& flag, bool value, std::size_t& count) {
  if (std::exchange(flag, value) == value) return;
  value ? ++count : --count;
}

void skip_each(Reporter& reporter, std::initializer_list<const RuleInfo*> rules, std::string_view reason,
               std::uint64_t count = 0) {
  for (const RuleInfo* rule : rules) {
    reporter.skip(*rule, reason, rule == *rules.begin() ? count : 0);
  }
}

}  // namespace

CheckedTrack::CheckedTrack(CheckedMatch& match, CheckedSource& source, PaceCounts& paces, Name timeline,
                           Name client)
    : match_(&match),
      source_(&source),
      paces_(&paces),
      owner_(source.status().is_server() ? client : source.name),
      track_(timeline, source.status(), [this](const SettledTick& settled) { compare(settled); }) {}

template <class Input>
void CheckedTrack::show(const Input& input) {
  const Reporter reporter(*match_, *source_);
  TrackCheck check{track_, source_->status(), findings_};
  rules_.show(input, reporter, check);
  // A match that is read whole can wait for the counts. One that is being played cannot.
  if (findings_.has_news() && !match_->sealed) findings_.tell(reporter, owner_);
}

void CheckedTrack::feed(const event::TickSimulated& simulated) {
  Step step = track_.step_of(simulated);
  show(step);
  track_.apply(std::move(step));
  trim_window();
}

void CheckedTrack::feed(const event::TickConfirmed& confirmed) {
  Confirmation confirmation = track_.confirmation_of(confirmed);
  show(confirmation);
  track_.apply(std::move(confirmation));
}

void CheckedTrack::end_frame(const fact::FrameEnded& frame) {
  show(frame);
  track_.end_frame();
}

void CheckedTrack::interrupt() {
  rules_ = TrackRules();
  track_.interrupt();
  review_paces();
}

void CheckedTrack::link(std::span<CheckedTrack* const> others, bool alone) {
  const auto rank = [](const CheckedTrack* each) {
    return std::pair(!each->track_.is_server(), each->source_->name.text());
  };
  for (CheckedTrack* other : others) {
    if (other->source_ == source_) continue;
    // A server that was pruned may have said that each client has a timeline of its own under this name.
    if (!match_->pruned.empty() && !track_.is_server() && !other->track_.is_server()) continue;
    const auto pair = std::allocate_shared<Pair>(CountingAllocator<Pair>());
    std::tie(pair->own, pair->other) =
        rank(this) > rank(other) ? std::pair(this, other) : std::pair(other, this);
    links_.push_back({other, pair});
    other->links_.push_back({this, pair});
    is_alone_with_link_ = other->is_alone_with_link_ = alone;
  }
  review_paces();
}

void CheckedTrack::unlink() {
  for (const Link& link : std::exchange(links_, {})) {
    std::erase_if(link.track->links_, [this](const Link& back) { return back.track == this; });
    link.track->review_pace();
  }
  why_uncompared_ = {};
  review_pace();
}

void CheckedTrack::compare(const SettledTick& settled) {
  constexpr std::uint64_t kTicksPerReview = 64;
  for (const Link& link : links_) {
    Pair& pair = *link.pair;
    const SettledWindow& theirs = link.track->track_.settled();
    const SettledTick* counterpart = theirs.find(settled.tick());
    // Past a miss, the first wrong tick that could be found might not be the first, so it is left to a second
    // reading where there can be one.
    if (counterpart == nullptr ? theirs.may_have_dropped(settled.tick())
                               : pair.missed != 0 && match_->can_read_again) {
      ++pair.missed;
      match_->outran_window = true;
    } else if (counterpart != nullptr) {
      pair.own == this ? compare(pair, settled, *counterpart) : compare(pair, *counterpart, settled);
    }
  }
  if (++settled_count_ % kTicksPerReview == 0) review_paces();
}

void CheckedTrack::compare(Pair& pair, const SettledTick& own, const SettledTick& other) {
  const auto comparand = [](const CheckedTrack& each, const SettledTick& settled) {
    return Comparand{each.source_->name, each.track_.is_server(), each.source_->status().traits, settled};
  };
  ++pair.compared;
  pair.have_met = pair.have_met || own.steps.find_pair(other.steps, &Step::starts_like).first != nullptr;
  Compared compared{track_.timeline(), comparand(*pair.own, own), comparand(*pair.other, other)};
  compared.trusts_own_results = compared.are_peers() && (!own.result || !other.result) && !match_has_server();
  pair.trusted_own_results |= compared.trusts_own_results;
  pair.rules.show(compared, AnyRecording(), pair.findings);
  if (pair.findings.has_news() && may_be_told_now(pair)) pair.own->tell(pair);
}

bool CheckedTrack::match_has_server() const {
  return std::ranges::any_of(match_->sources,
                             [](const CheckedSource& each) { return each.status().is_server(); });
}

bool CheckedTrack::may_be_told_now(const Pair& pair) const {
  if (match_->sealed) return false;
  if (std::ranges::any_of(links_, [](const Link& link) { return link.track->track_.is_server(); }) ||
      track_.is_server())
    return true;
  // Two clients are peers unless a server says that each has a timeline of its own under that name. A state
  // in a confirmation speaks of a server whose batches have yet to come.
  return !pair.own->track_.has_had_a_state() && !pair.other->track_.has_had_a_state() && !match_has_server();
}

void CheckedTrack::tell(Pair& pair) {
  const bool clients_may_guess = std::ranges::any_of(
      links_, [](const Link& link) { return link.track->source_->status().traits.lossy_inputs; });
  const bool server_came_late = pair.trusted_own_results && match_has_server();
  pair.findings.tell(
      Reporter(*match_, *source_), owner_,
      {clients_may_guess ? &InputMismatch::kInfo : nullptr, server_came_late ? &Desync::kInfo : nullptr});
}

void CheckedTrack::tell() {
  findings_.tell(Reporter(*match_, *source_), owner_);
  for (const Link& link : links_) {
    if (link.pair->own == this) tell(*link.pair);
  }
}

// With every source that may yet settle it, and with at least one. Another may take over from one that has
// ended.
bool CheckedTrack::has_been_compared(Tick tick) const {
  bool with_any = false;
  for (const Link& link : links_) {
    const Track& other = link.track->track_;
    if (!other.settled().has_passed(tick) && !other.is_interrupted()) return false;
    with_any = with_any || other.settled().has_passed(tick);
  }
  return with_any;
}

// This drops no more than two ticks for each step, so that many which settle at once still wait their turn.
void CheckedTrack::trim_window() {
  constexpr std::size_t kMostBytesForLatecomers = std::size_t{16} << 20U;
  SettledWindow& window = track_.settled();
  for (int dropped = 0; dropped < 2 && window.size() > SettledWindow::kRecent; ++dropped) {
    const bool expects_latecomers = !is_alone_with_link_ && window.bytes() <= kMostBytesForLatecomers;
    if (window.size() <= match_->options.tick_window &&
        (expects_latecomers || !has_been_compared(window.oldest())))
      return;
    window.drop_oldest();
  }
}

void CheckedTrack::review_paces() {
  review_pace();
  for (const Link& link : links_) link.track->review_pace();
}

void CheckedTrack::review_pace() {
  constexpr std::size_t kLead = 256;
  const auto lead_of = [](const Track& track, const Track& over) {
    const SettledWindow& theirs = over.settled();
    return theirs.size() == 0 ? track.settled().size() : track.settled().count_after(theirs.newest());
  };
  bool leads_one = false;
  // One that is far past all the others, or has none, waits for a source that may join the timeline later.
  bool leads_all = track_.settled().size() > kLead;
  bool behind = false;
  for (const Link& link : links_) {
    const Track& other = link.track->track_;
    const bool leads = lead_of(track_, other) > kLead;
    leads_one = leads_one || (leads && !other.is_interrupted());
    leads_all = leads_all && leads;
    behind = behind || lead_of(other, track_) > 2 * kLead;
  }
  set_counted(is_ahead_, (leads_one || leads_all) && !track_.is_interrupted(), paces_->ahead);
  set_counted(is_behind_, behind && !track_.is_interrupted(), paces_->behind);
}

void CheckedTrack::note_skips() const {
  Reporter reporter(*match_, *source_);
  if (!track_.newest()) {
    if (track_.is_server())
      reporter.skip(WrongAck::kInfo, "acknowledged ticks of a timeline that it never simulated", 0);
    return;
  }
  if (track_.forgotten() != 0) {
    reporter.skip(Nondeterminism::kInfo, "simulated a tick again after its earlier steps were forgotten",
                  track_.forgotten());
  }
  if (track_.confirmed() == nullptr && track_.is_server()) {
    reporter.skip(WrongAck::kInfo, "recorded no acknowledgement of a timeline", 0);
  } else if (track_.confirmed() == nullptr) {
    skip_each(reporter,
              {&MissedCorrection::kInfo, &ConfirmedReopened::kInfo, &InputMismatch::kInfo, &Desync::kInfo},
              "confirmed no tick of a timeline");
  } else if (track_.unconfirmed() != 0) {
    skip_each(reporter, {&InputMismatch::kInfo, &Desync::kInfo, &MissedCorrection::kInfo},
              "went on long after its last confirmation, so its later ticks were never final",
              track_.unconfirmed());
  }
  note_traits(reporter);
  note_comparisons(reporter);
}

void CheckedTrack::note_traits(Reporter& reporter) const {
  const Traits& traits = source_->status().traits;
  if (traits.interleaved_replay && !track_.is_server()) {
    skip_each(reporter,
              {&WrongRestore::kInfo, &MissedCorrection::kInfo, &ShortReplay::kInfo, &TickSkipped::kInfo,
               &ConfirmedReopened::kInfo},
              "has the trait interleaved_replay");
  }
  if (traits.tolerates_error) reporter.skip(MissedCorrection::kInfo, "has the trait tolerates_error", 0);
  if (traits.rewinds)
    skip_each(reporter, {&ConfirmedReopened::kInfo, &InputMismatch::kInfo}, "has the trait rewinds");
  if (traits.lossy_inputs)
    skip_each(reporter, {&TickSkipped::kInfo, &InputMismatch::kInfo}, "has the trait lossy_inputs");
  if (traits.own_mutators)
    reporter.skip(Nondeterminism::kInfo,
                  "has the trait own_mutators, so its results were compared only with its own", 0);
}

void CheckedTrack::note_comparisons(Reporter& reporter) const {
  const auto comparing = {&Nondeterminism::kInfo, &InputMismatch::kInfo, &Desync::kInfo};
  bool has_company = false;
  bool has_server = false;
  for (const Link& link : links_) {
    const Pair& pair = *link.pair;
    has_company = has_company || pair.compared != 0 || pair.missed != 0;
    has_server = has_server || link.track->track_.is_server();
    if (pair.own == this && pair.missed != 0)
      skip_each(reporter, comparing, "has ticks that came too far from another source's to be compared",
                pair.missed);
    const bool mutators_differ =
        link.track->track_.is_server() && link.track->source_->status().traits.own_mutators;
    if (pair.own == this && pair.compared != 0 && !pair.have_met && !mutators_differ)
      reporter.skip(Nondeterminism::kInfo,
                    "never began a tick from the same state and input as another source did", 0);
  }
  if (!has_company) {
    skip_each(reporter, comparing,
              why_uncompared_.empty() ? "has a timeline with no other source's ticks to compare with"
                                      : why_uncompared_);
  }
  if (has_server && !track_.is_server() && track_.confirmed() != nullptr && !track_.has_had_a_state())
    reporter.skip(MissedCorrection::kInfo, "confirmed ticks without the server's state", 0);
}

}  // namespace hindsight::replay::ticks
