#include "replay/shrink/shrink.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "base/error/error.hpp"
#include "replay/check/source_stream.hpp"
#include "replay/shrink/referee.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {

namespace {

// A trace of this many events can be read at one go.
constexpr std::size_t kReadable = 40;

KeptEvents all_of(const CutMatch& match) {
  KeptEvents everything(match.events.size());
  std::iota(everything.begin(), everything.end(), 0);
  return everything;
}

class Shrinker {
 public:
  Shrinker(const Match& match, const Finding& finding, const VerifyOptions& options)
      : match_(&match),
        cut_(cut_into_pieces(match)),
        kept_(all_of(cut_)),
        referee_(match, cut_, kept_, finding, options),
        finding_seq_(finding.seq),
        is_of_tick_(finding.subject.kind == kTickSubject),
        profile_(options.profile) {
    for (const std::uint32_t place : kept_) {
      const CutEvent& cut = cut_.events[place];
      const auto cites = [&](const Evidence& each) {
        return each.seq == cut.event.seq && each.source == source_of(cut);
      };
      if (std::none_of(finding.evidence.begin(), finding.evidence.end(), cites)) continue;
      evidence_.insert(place);
      if (cut.key && cut.key.number() == finding.key() && cut.key.client.text() == finding.subject.owner)
        key_ = cut.key;
    }
  }

  Shrunk run() {
    const auto is_marker = [](const CutEvent& cut) {
      return std::holds_alternative<event::SourceStarted>(cut.event.body) ||
             std::holds_alternative<event::RuntimeStarted>(cut.event.body) ||
             std::holds_alternative<event::SourceStopped>(cut.event.body);
    };
    const auto is_story = [&](const CutEvent& cut) { return is_marker(cut) || (key_ && cut.key == key_); };

    // Observations go first, since they object to the loss of anything else.
    remove_pieces(Grain::part,
                  [](auto& cut) { return !std::holds_alternative<event::StateObserved>(cut.event.body); });
    remove_pieces(Grain::chain, is_story);
    if (is_of_tick_) remove_pieces(Grain::key, is_story);
    // Each further step gives up some of the story, so it is taken only if the trace is still too long to
    // read.
    const std::array<std::function<void()>, 4> steps = {[&] {
                                                          replace_timekeepers();
                                                          remove_pieces(Grain::chain, is_story);
                                                        },
                                                        [&] { remove_pieces(Grain::key, is_story); },
                                                        [&] { remove_pieces(Grain::part, is_story); },
                                                        [&] { remove_pieces(Grain::part, is_marker); }};
    for (const auto& step : steps) {
      remove_idle_sources(is_marker);
      if (kept_.size() <= kReadable) break;
      referee_.overlook_state();
      step();
    }
    remove_idle_sources(is_marker);
    return result();
  }

 private:
  using Protects = std::function<bool(const CutEvent&)>;

  std::string_view source_of(const CutEvent& cut) const { return match_->sources()[cut.source].text(); }

  // An event that is cited only for how late it came need not bring its whole chain along: a note will do.
  void replace_timekeepers() {
    for (const std::uint32_t place : evidence_) {
      CutEvent& cut = cut_.events[place];
      if (!cut.key || cut.key == key_ || cut.event.seq != finding_seq_) continue;
      const CutEvent original = cut;
      const KeptEvents before = kept_;
      std::erase_if(kept_, [&](std::uint32_t other) {
        return other != place && cut_.events[other].piece(Grain::chain) == original.piece(Grain::chain);
      });
      cut.event.body = event::Note{.text = "time has passed"};
      cut.event.extra = {};
      const auto is_kept = [&](std::uint32_t cited) {
        return std::binary_search(kept_.begin(), kept_.end(), cited);
      };
      if (std::all_of(evidence_.begin(), evidence_.end(), is_kept) && referee_.accepts(kept_)) continue;
      cut = original;
      kept_ = before;
    }
  }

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
    KeptEvents rest = kept_;
    std::erase_if(rest, [&](std::uint32_t place) { return dropped[cut_.events[place].piece(grain)]; });
    if (!referee_.accepts(rest)) return false;
    kept_ = std::move(rest);
    return true;
  }

  // The role of each source that has one, and has no source_started to name a profile in.
  std::map<std::uint32_t, Role> unstarted_sources() const {
    std::map<std::uint32_t, SourceStream> streams;
    for (const std::uint32_t place : kept_)
      streams[cut_.events[place].source].advance(cut_.events[place].event);
    std::map<std::uint32_t, Role> roles;
    for (const auto& [source, stream] : streams) {
      if (const SourceStatus& status = stream.status(); !status.started && status.role)
        roles[source] = *status.role;
    }
    return roles;
  }

  // A profile that was forced is written in, since the trace may show the finding under no other.
  Shrunk result() const {
    Shrunk shrunk{.finding = {}, .trace = {}, .events = 0, .original_events = cut_.events.size()};
    const auto unstarted = profile_ ? unstarted_sources() : std::map<std::uint32_t, Role>();
    std::set<std::uint32_t> given_a_start;
    for_each_renumbered(cut_, kept_, [&](const CutEvent& cut, Event event) {
      const auto write = [&](const Event& each) {
        append_trace_line(shrunk.trace, match_->name(), source_of(cut), each);
        ++shrunk.events;
      };
      if (const auto role = unstarted.find(cut.source); role != unstarted.end()) {
        if (given_a_start.insert(cut.source).second) {
          Event start = event;
          start.body = event::SourceStarted{.role = role->second, .profile = profile_, .partial = true};
          start.extra = {};
          write(start);
        }
        ++event.seq;
      }
      if (auto* started = std::get_if<event::SourceStarted>(&event.body); started != nullptr && profile_)
        started->profile = profile_;
      write(event);
    });
    return shrunk;
  }

  const Match* match_;
  CutMatch cut_;
  KeptEvents kept_;  // The referee has accepted it.
  Referee referee_;
  Seq finding_seq_;
  bool is_of_tick_;
  std::optional<Profile> profile_;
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
  constexpr std::size_t kFindingsTried = 8;
  std::set<std::string_view> fired;
  for (std::size_t place = 0; place < matches.size(); ++place) {
    const auto match = matches.open(place);
    FindingTally candidates(kFindingsTried);
    verify_match(*match, options, [&](Finding finding) {
      fired.insert(finding.rule->name);
      const bool fits = (target.rule == nullptr || finding.rule == target.rule) &&
                        (!target.fingerprint || finding.fingerprint() == *target.fingerprint) &&
                        (!target.key || finding.key() == *target.key) &&
                        (!target.source || answers_to(finding.source, *target.source));
      if (fits) candidates.add(std::move(finding));
    });
    std::optional<Shrunk> best;
    for (const Finding& finding : candidates.take()) {
      Shrunk shrunk = shrink(*match, finding, options);
      if (!best || shrunk.events < best->events) best = std::move(shrunk);
      if (best->events <= kReadable) break;
    }
    if (best) return std::move(*best);
  }
  if (target.fingerprint) {
    throw Error("no finding has the fingerprint {}{}; `hindsight triage` lists those of this input",
                to_string(*target.fingerprint),
                target.rule != nullptr || target.source || target.key ? " and fits the other flags" : "");
  }
  if (fired.contains(target.rule->name))
    throw Error("{} fires, but not for that source and key", target.rule->name);
  std::string others;
  for (const std::string_view rule : fired) others.append(others.empty() ? "these do: " : ", ").append(rule);
  throw Error("{} does not fire in this input; {}", target.rule->name,
              others.empty() ? "no rule does" : others);
}

}  // namespace hindsight::replay
