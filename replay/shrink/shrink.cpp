#include "replay/shrink/shrink.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <tuple>

#include "replay/shrink/pieces.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/error.hpp"
#include "schemas/trace_writer.hpp"

namespace hindsight::replay {

namespace {

// Places in CutMatch::events, in rising order.
using Selection = std::vector<std::uint32_t>;

// Calls visit(cut, event) for each selected event, renumbered. A gap that the match had stays a gap, since
// closing it would switch on rules that the source cannot answer to.
template <class Visit>
void for_each_renumbered(const CutMatch& match, const Selection& selection, Visit visit) {
  const CutEvent* previous = nullptr;
  Seq count = 0;
  for (const std::uint32_t place : selection) {
    const CutEvent& cut = match.events[place];
    if (previous == nullptr || previous->source != cut.source) count = 0;
    previous = &cut;
    Event event = cut.event;
    event.seq = ++count + cut.missing_before;
    visit(cut, event);
  }
}

// Says whether a selection still shows the finding.
class Referee {
 public:
  Referee(const Match& match, const CutMatch& cut, const Finding& target, const VerifyOptions& options)
      : match_(&match), cut_(&cut), target_(&target), options_(&options) {}

  // Learns which errors are not new.
  void begin_with(const Selection& everything) {
    replay(everything, [&](const Finding& finding) { known_.insert(identity_of(finding)); });
    if (!known_.contains(identity_of(*target_))) throw Error("the match does not show the finding to shrink");
  }

  bool accepts(const Selection& selection) {
    bool shown = false;
    bool new_error = false;
    replay(selection, [&](const Finding& finding) {
      const Identity identity = identity_of(finding);
      new_error |= finding.severity == Severity::error && !known_.contains(identity);
      shown |= identity == identity_of(*target_) && finding.severity == target_->severity &&
               finding.message == target_->message && (!minds_state || finding.state == target_->state);
    });
    return shown && !new_error;
  }

  // Where a great many pieces are all needed, the search would otherwise take quadratic time.
  bool is_tired() const { return replayed_ > 20'000'000 + 30 * cut_->events.size(); }

  bool minds_state = true;

 private:
  using Identity = std::tuple<const RuleInfo*, std::string, Seq, Key>;

  static Identity identity_of(const Finding& finding) {
    return {finding.rule, finding.source, finding.seq, finding.key};
  }

  // Hands out findings with the seq that their event has in the whole match.
  void replay(const Selection& selection, const std::function<void(const Finding&)>& on_finding) {
    replayed_ += selection.size();
    std::map<std::string_view, std::vector<std::pair<Seq, Seq>>> renumbering;
    MatchVerifier verifier({}, *options_, [&](Finding finding) {
      const auto& seqs = renumbering.at(finding.source);
      finding.seq = std::lower_bound(seqs.begin(), seqs.end(), std::pair(finding.seq, Seq{0}))->second;
      on_finding(finding);
    });
    Name name;
    MatchVerifier::SourceId source = 0;
    std::vector<std::pair<Seq, Seq>>* seqs = nullptr;
    for_each_renumbered(*cut_, selection, [&](const CutEvent& cut, const Event& event) {
      if (seqs == nullptr || name != match_->sources()[cut.source]) {
        name = match_->sources()[cut.source];
        source = verifier.add_source(name);
        seqs = &renumbering[name.text()];
      }
      seqs->emplace_back(event.seq, cut.event.seq);
      verifier.feed(source, event);
    });
    verifier.finish();
  }

  const Match* match_;
  const CutMatch* cut_;
  const Finding* target_;
  const VerifyOptions* options_;
  std::set<Identity> known_;
  std::uint64_t replayed_ = 0;
};

class Shrinker {
 public:
  Shrinker(const Match& match, const Finding& finding, const VerifyOptions& options)
      : match_(&match),
        cut_(cut_into_pieces(match)),
        referee_(match, cut_, finding, options),
        kept_(cut_.events.size()) {
    std::iota(kept_.begin(), kept_.end(), 0);
    referee_.begin_with(kept_);
    for (const std::uint32_t place : kept_) {
      const CutEvent& cut = cut_.events[place];
      const auto cites = [&](const Evidence& each) {
        return each.seq == cut.event.seq && each.source == source_of(cut);
      };
      if (std::none_of(finding.evidence.begin(), finding.evidence.end(), cites)) continue;
      evidence_.insert(place);
      if (cut.key && cut.key.number() == finding.key && cut.key.client.text() == finding.key_owner)
        key_ = cut.key;
    }
  }

  Shrunk run() {
    const auto is_marker = [](const CutEvent& cut) {
      return std::holds_alternative<event::SourceStarted>(cut.event.body) ||
             std::holds_alternative<event::SourceStopped>(cut.event.body);
    };
    const auto is_story = [&](const CutEvent& cut) { return is_marker(cut) || (key_ && cut.key == key_); };

    // Observations go first, since they object to the loss of anything else.
    remove_pieces(Grain::part,
                  [](auto& cut) { return !std::holds_alternative<event::StateObserved>(cut.event.body); });
    remove_pieces(Grain::chain, is_story);
    // Each further step gives up some of the story, so it is taken only if the trace is still too long to
    // read.
    constexpr std::size_t kReadable = 40;
    const std::array<std::function<void()>, 4> steps = {
        [&] { remove_pieces(Grain::chain, is_story); }, [&] { remove_pieces(Grain::key, is_story); },
        [&] { remove_pieces(Grain::part, is_story); }, [&] { remove_pieces(Grain::part, is_marker); }};
    for (const auto& step : steps) {
      remove_idle_sources(is_marker);
      if (kept_.size() <= kReadable) break;
      referee_.minds_state = false;
      step();
    }
    remove_idle_sources(is_marker);
    return result();
  }

 private:
  using Protects = std::function<bool(const CutEvent&)>;

  std::string_view source_of(const CutEvent& cut) const { return match_->sources()[cut.source].text(); }

  void remove_idle_sources(const Protects& is_marker) {
    std::vector<bool> busy(match_->sources().size());
    for (const std::uint32_t place : kept_) {
      if (!is_marker(cut_.events[place])) busy[cut_.events[place].source] = true;
    }
    remove_pieces(Grain::part, [&](const CutEvent& cut) { return static_cast<bool>(busy[cut.source]); });
  }

  // The pieces that hold neither evidence nor a protected event, latest first.
  std::vector<std::uint32_t> loose_pieces(Grain grain, const Protects& protects) const {
    std::vector<bool> passed(cut_.pieces);
    for (const std::uint32_t place : kept_) {
      const CutEvent& cut = cut_.events[place];
      // A key's request and answers stay for as long as anything else of it does.
      const bool holds_key_together =
          grain == Grain::part && cut.key && cut.piece(grain) == cut.piece(Grain::key);
      if (protects(cut) || evidence_.contains(place) || holds_key_together) passed[cut.piece(grain)] = true;
    }
    std::vector<std::uint32_t> loose;
    for (const std::uint32_t place : kept_) {
      const std::uint32_t piece = cut_.events[place].piece(grain);
      if (!passed[piece]) loose.push_back(piece);
      passed[piece] = true;
    }
    std::reverse(loose.begin(), loose.end());
    return loose;
  }

  // Delta debugging: tries to do without all the pieces, then each half, each quarter, and so on down to each
  // one.
  void remove_pieces(Grain grain, const Protects& protects) {
    std::vector<std::uint32_t> loose = loose_pieces(grain, protects);
    for (std::size_t run = loose.size(); !loose.empty() && !referee_.is_tired(); run = (run + 1) / 2) {
      std::vector<std::uint32_t> needed;
      for (std::size_t first = 0; first < loose.size(); first += run) {
        const auto pieces = std::span(loose).subspan(first, std::min(run, loose.size() - first));
        if (referee_.is_tired() || !try_without(grain, pieces))
          needed.insert(needed.end(), pieces.begin(), pieces.end());
      }
      if (run == 1 && needed.size() == loose.size()) return;
      loose = std::move(needed);
    }
  }

  bool try_without(Grain grain, std::span<const std::uint32_t> pieces) {
    std::vector<bool> dropped(cut_.pieces);
    for (const std::uint32_t piece : pieces) dropped[piece] = true;
    Selection rest = kept_;
    std::erase_if(rest, [&](std::uint32_t place) { return dropped[cut_.events[place].piece(grain)]; });
    if (!referee_.accepts(rest)) return false;
    kept_ = std::move(rest);
    return true;
  }

  Shrunk result() const {
    Shrunk shrunk{.finding = {}, .trace = {}, .events = kept_.size(), .original_events = cut_.events.size()};
    for_each_renumbered(cut_, kept_, [&](const CutEvent& cut, const Event& event) {
      append_trace_line(shrunk.trace, match_->name(), source_of(cut), event);
    });
    return shrunk;
  }

  const Match* match_;
  CutMatch cut_;
  Referee referee_;
  Selection kept_;  // The referee has accepted it.
  std::set<std::uint32_t> evidence_;
  KeyId key_;
};

}  // namespace

Shrunk shrink(const Match& match, const Finding& finding, const VerifyOptions& options) {
  Shrunk shrunk = Shrinker(match, finding, options).run();
  shrunk.finding = finding;
  return shrunk;
}

Shrunk shrink(const MatchSet& matches, const ShrinkTarget& target, const VerifyOptions& options) {
  std::set<std::string_view> fired;
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const auto match = matches.open(place);
    std::optional<Finding> first;
    verify_match(*match, options, [&](Finding finding) {
      fired.insert(finding.rule->name);
      const bool fits = finding.rule == target.rule && (!target.key || finding.key == *target.key) &&
                        (!target.source || answers_to(finding.source, *target.source));
      if (fits && (!first || matters_more(finding, *first))) first = std::move(finding);
    });
    if (first) return shrink(*match, *first, options);
  }
  if (fired.contains(target.rule->name))
    throw Error("{} fires, but not for that source and key", target.rule->name);
  std::string others;
  for (const std::string_view rule : fired) others.append(others.empty() ? "these do: " : ", ").append(rule);
  throw Error("{} does not fire in this input; {}", target.rule->name,
              others.empty() ? "no rule does" : others);
}

}  // namespace hindsight::replay
