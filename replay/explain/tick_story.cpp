#include "replay/explain/tick_story.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/terminal/text_table.hpp"
#include "replay/explain/clock_alignment.hpp"
#include "replay/narrate/narrate.hpp"
#include "replay/ticks/values/value.hpp"
#include "replay/verify/verify.hpp"

namespace hindsight::replay {

namespace {

NameTuple id_of(const TimelineEntry& entry) { return {entry.progress.timeline, entry.owner}; }

bool reaches(const ticks::TimelineProgress& line, std::uint64_t tick) {
  const std::uint64_t last = std::max(line.last.value_or(0), line.confirmed.value_or(0));
  // A timeline may begin with the confirmed state of the tick before its first step.
  return tick <= last && tick >= std::max<std::uint64_t>(line.first.value_or(0), 1) - 1;
}

[[noreturn]] void refuse_tick(std::span<const TimelineEntry> timelines, const TickQuery& query) {
  std::optional<std::pair<std::uint64_t, std::uint64_t>> range;
  for (const TimelineEntry& entry : timelines) {
    const ticks::TimelineProgress& line = entry.progress;
    if (!query.fits(entry) || !line.first || !line.last) continue;
    range = range ? std::pair(std::min(range->first, *line.first), std::max(range->second, *line.last))
                  : std::pair(*line.first, *line.last);
  }
  if (range) {
    throw Error("tick {} was not recorded; those that were lie between {} and {}", query.tick, range->first,
                range->second);
  }
  throw Error("no timeline {}fits; give the input alone to list them",
              query.timeline ? "named " + in_quotes(*query.timeline) + " " : "");
}

class TickStoryteller {
 public:
  TickStoryteller(const Match& match, std::span<const TimelineEntry> timelines, const TickQuery& query)
      : ids_(match), tick_(query.tick) {
    constexpr std::size_t kMostStories = 16;
    TupleMap<std::size_t> places;
    TupleMap<bool> chosen;
    for (const TimelineEntry& entry : timelines) {
      if (query.fits(entry)) chosen[id_of(entry)] = true;
    }
    for (const TimelineEntry& entry : timelines) {
      if (chosen.contains(id_of(entry)) && reaches(entry.progress, tick_))
        places.try_emplace(id_of(entry), places.size());
    }
    if (places.size() > kMostStories) {
      throw Error(
          "{} timelines have tick {}; choose with --timeline or --source, or leave out --tick to list them",
          grouped(places.size()), tick_);
    }
    stories_.resize(places.size());
    for (const auto& [id, place] : places)
      stories_[place] = {std::string(match.name()), tick_, std::string(id.first.text()),
                         std::string(id.second.text())};
    for (const TimelineEntry& entry : timelines) {
      if (const std::size_t* place = find_in(places, id_of(entry)))
        parts_[entry.source][{entry.progress.timeline, entry.progress.client}].story = *place;
    }
  }

  bool has_nothing_to_tell() const { return stories_.empty(); }

  void read(std::size_t source) {
    SourceWalk walk(ids_, source);
    ticks::Progress progress;
    TupleMap<Part>& parts = parts_[source];
    NameMap<Name> last_clients;  // A server's cue names no client, so it goes with the step before it.
    while (const Event* event = walk.next()) {
      messages_.read(source, walk, *event);
      if (parts.empty()) continue;
      const std::optional<ticks::Move> move = progress.read(event->body);
      const std::optional<TickName> named = tick_of(event->body);
      if (!named) continue;
      if (move) last_clients[named->timeline] = progress.timelines()[move->timeline].client;
      if (Part* part = find_in(parts, NameTuple{named->timeline, last_clients[named->timeline]}))
        follow(*part, walk, *event, named->tick, move);
    }
  }

  std::vector<TickStory> conclude(const VerifyOptions& options) {
    const Match& match = ids_.match();
    const std::vector<SourceClock> clocks = align_clocks(match, messages_.finish());
    for (auto& [source, parts] : parts_) {
      for (auto& [id, part] : parts) {
        TickStory& story = stories_[part.story];
        story.has_clock &= clocks[source].timebase == Timebase::clock;
        for (TickEvent& each : part.events) {
          each.aligned_time = clocks[source].time_of(each.event);
          story.events.push_back(std::move(each));
        }
      }
    }
    for (TickStory& story : stories_) put_in_order(story.events);
    verify_match(match, options, [&](const Finding& finding) {
      for (std::size_t place = 0; place < stories_.size(); ++place) {
        if (concerns(finding, place)) stories_[place].findings.push_back(finding);
      }
    });
    std::erase_if(stories_,
                  [](const TickStory& story) { return story.events.empty() && story.findings.empty(); });
    for (TickStory& story : stories_) {
      std::sort(story.findings.begin(), story.findings.end(), comes_before);
      narrate(match, story.findings);
    }
    return std::move(stories_);
  }

 private:
  // One source's part in a story.
  struct Part {
    std::size_t story = 0;
    std::vector<TickEvent> events;
    std::uint64_t rollback_depth = 0;        // Of its latest rollback.
    bool has_reached_it = false;             // It has simulated this tick or an earlier one.
    std::optional<std::uint64_t> confirmed;  // The digest of the state that last confirmed the tick.
  };

  void follow(Part& part, const SourceWalk& walk, const Event& event, std::uint64_t tick,
              const std::optional<ticks::Move>& move) {
    if (move && move->kind == ticks::Move::Kind::rollback) part.rollback_depth = move->depth;
    TickEvent told{.kind = TickEvent::Kind::cue, .tick = tick};
    if (const auto* confirmation = std::get_if<event::TickConfirmed>(&event.body)) {
      if (!is_news(part, *confirmation)) return;
      told.kind = TickEvent::Kind::confirmation;
      if (tick == tick_) told.after = confirmation->state;
    } else if (const auto* step = std::get_if<event::TickSimulated>(&event.body)) {
      part.has_reached_it |= tick <= tick_;
      if (tick != tick_) return;
      // It may be the tick of that number in a later world.
      if (move && move->depth == 0) part.confirmed.reset();
      told = {.kind = TickEvent::Kind::run,
              .tick = tick,
              .input = std::string(step->input),
              .before = std::string(step->before),
              .after = std::string(step->after),
              .rollback_depth = move && move->depth != 0 ? part.rollback_depth : 0};
    } else if (tick != tick_) {
      return;
    }
    if (part.events.size() == TickStory::kMostOfASource) return void(++stories_[part.story].left_out);
    told.event = walk.cite();
    part.events.push_back(std::move(told));
  }

  // The confirmation that made the tick final is news, and so is one that gives it another state.
  bool is_news(Part& part, const event::TickConfirmed& confirmation) const {
    if (confirmation.tick < tick_) return false;
    if (confirmation.tick > tick_ && (part.confirmed || !part.has_reached_it)) return false;
    const std::uint64_t state = ticks::digest_of(confirmation.state);
    return std::exchange(part.confirmed, state) != state;
  }

  static void put_in_order(std::vector<TickEvent>& events) {
    const auto rank = [](const TickEvent& each) {
      return std::tie(each.aligned_time, each.event.source, each.event.seq);
    };
    std::sort(events.begin(), events.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
    std::optional<std::size_t> latest;
    std::map<std::string_view, std::optional<std::size_t>> latest_of;
    for (std::size_t place = 0; place < events.size(); ++place) {
      TickEvent& each = events[place];
      if (each.kind == TickEvent::Kind::confirmation && !each.after.empty())
        each.against = latest_of[each.event.source];
      if (each.kind != TickEvent::Kind::run) continue;
      each.against = std::exchange(latest, place);
      latest_of[each.event.source] = place;
    }
  }

  bool concerns(const Finding& finding, std::size_t place) const {
    const TickStory& story = stories_[place];
    const Subject& subject = finding.subject;
    if (subject.kind != kTickSubject || subject.timeline != story.timeline) return false;
    if (subject.number == tick_ && (story.client.empty() || subject.owner == story.client)) return true;
    return std::ranges::any_of(story.events, [&](const TickEvent& each) {
      return std::ranges::any_of(finding.evidence, [&](const Evidence& cited) {
        return cited.seq == each.event.seq && cited.source == each.event.source && each.tick == tick_;
      });
    });
  }

  KeyIds ids_;
  std::uint64_t tick_;
  MessageFinder messages_;
  std::vector<TickStory> stories_;
  std::map<std::size_t, TupleMap<Part>> parts_;  // By source, and then by timeline and client.
};

}  // namespace

bool TickQuery::fits(const TimelineEntry& entry) const {
  return source.value_or(entry.source) == entry.source &&
         (!timeline || *timeline == entry.progress.timeline.text()) && (!client || client == entry.owner);
}

std::vector<TickStory> tell_tick_stories(const Match& match, std::span<const TimelineEntry> timelines,
                                         const TickQuery& query, const VerifyOptions& options) {
  TickStoryteller teller(match, timelines, query);
  if (teller.has_nothing_to_tell()) refuse_tick(timelines, query);
  for (std::size_t source = 0; source < match.sources().size(); ++source) teller.read(source);
  std::vector<TickStory> stories = teller.conclude(options);
  if (stories.empty()) refuse_tick(timelines, query);
  return stories;
}

}  // namespace hindsight::replay
