#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <variant>

#include "replay/explain/clock_alignment.hpp"
#include "replay/export/perfetto_writer.hpp"
#include "replay/narrate/describe.hpp"
#include "replay/ticks/progress/progress.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

using EventPlace = std::pair<std::size_t, Seq>;  // A source's place in the match, and a seq.

struct Lifetime {
  std::uint64_t id = 0;
  std::string name;
};

// Whether a lane's next event waits for a cause, its aligned time, and the lane's source. The least goes
// first.
using Turn = std::tuple<bool, std::int64_t, std::size_t>;

struct Lane {
  Lane(KeyIds& ids, std::size_t its_source) : source(its_source), walk(ids, its_source), event(walk.next()) {}

  std::size_t source;
  SourceWalk walk;
  const Event* event;  // The next to be drawn.
  Turn turn{};
  std::multimap<Seq, Lane*> held_up{};  // Lanes that wait for it, by the event that they wait for.
  Spot last{.micros = -2};
  std::map<Handle, Lifetime> side_effects;
  TupleMap<Lifetime> activations;
  ticks::Progress progress;
  std::map<std::size_t, Lifetime> rollbacks;  // By timeline.
};

// Draws a match's events in order of aligned time. Those of one frame are spread two microseconds apart, so
// that each has a slice of its own for arrows to hold on to.
class MatchPainter {
 public:
  MatchPainter(const Match& match, ExportRun& run, PerfettoWriter& out)
      : run_(&run),
        out_(&out),
        ids_(match),
        exchanges_(find_exchanges(match)),
        clocks_(align_clocks(match, exchanges_)) {
    for (const Message& message : exchanges_.messages) {
      causes_.emplace(place_of(message.received), &message);
      drawn_.try_emplace(place_of(message.sent));
    }
    verify_match(match, {}, [&](const Finding& finding) {
      const std::string title = fmt::format("{}[{}]", to_string(finding.severity), finding.rule->name);
      findings_.emplace(std::pair(finding.source, finding.seq), std::pair(title, finding.message));
    });
    for (const std::size_t source : run.sources_of(match)) {
      Lane& lane = lanes_.try_emplace(source, ids_, source).first->second;
      lane.last.lane = out.add_lane(fmt::format("{} in {}", match.sources()[source].text(), match.name()));
    }
  }

  void paint() {
    for (auto& [source, lane] : lanes_) enqueue(lane);
    while (!turns_.empty()) {
      Lane& lane = lanes_.at(std::get<2>(turns_.extract(turns_.begin()).value()));
      const std::optional<ticks::Move> move = lane.progress.read(lane.event->body);
      if (run_->admit(lane.walk, *lane.event)) {
        draw(lane, *lane.event);
        if (move) draw_move(lane, *move);
      }
      lane.event = lane.walk.next();
      enqueue(lane);
      while (!lane.held_up.empty() && !has_yet_to_draw(lane, lane.held_up.begin()->first)) {
        Lane& waiting = *lane.held_up.extract(lane.held_up.begin()).mapped();
        if (turns_.erase(waiting.turn) != 0) enqueue(waiting);
      }
    }
  }

 private:
  static EventPlace place_of(const Moment& moment) { return {moment.source, moment.seq}; }

  std::int64_t aligned_micros(const Lane& lane) const {
    constexpr double kLatest = 9e15;  // Perfetto counts nanoseconds in 64 bits.
    return std::llround(std::clamp(clocks_[lane.source].time_of(*lane.event) * 1e6, 0.0, kLatest));
  }

  static bool has_yet_to_draw(const Lane& lane, Seq seq) {
    return lane.event != nullptr && lane.event->seq <= seq;
  }

  // The earliest goes first, except that an effect comes after its cause even where the clocks have drifted.
  void enqueue(Lane& lane) {
    if (lane.event == nullptr) return;
    bool waits = false;
    for (auto [cause, end] = causes_.equal_range({lane.source, lane.event->seq}); cause != end && !waits;
         ++cause) {
      const Moment& sent = cause->second->sent;
      Lane* sender = find_in(lanes_, sent.source);
      waits = sender != nullptr && has_yet_to_draw(*sender, sent.seq);
      if (waits) sender->held_up.emplace(sent.seq, &lane);
    }
    lane.turn = {waits, aligned_micros(lane), lane.source};
    turns_.insert(lane.turn);
  }

  std::vector<std::pair<std::string_view, Spot>> arrows_into(const Lane& lane, const Event& event) const {
    std::vector<std::pair<std::string_view, Spot>> arrows;
    const auto add = [&](std::string_view name, EventPlace from) {
      const Spot* spot = find_in(drawn_, from);
      if (spot != nullptr && spot->lane != 0) arrows.emplace_back(name, *spot);
    };
    for (auto [cause, end] = causes_.equal_range({lane.source, event.seq}); cause != end; ++cause) {
      add(to_string(cause->second->kind), place_of(cause->second->sent));
    }
    const Issue* issue = lane.walk.issue();
    if (issue == nullptr) return arrows;
    if (is_rollback(event.body))
      add("rollback", {lane.source, issue->rejected != 0 ? issue->rejected : issue->caught_up});
    for (const Request& request : issue->requests) {
      // With no server to pass through, the arrow goes straight from the request.
      if (request.answered == event.seq && arrows.empty()) add("verdict", {lane.source, request.sent});
    }
    return arrows;
  }

  void draw(Lane& lane, const Event& event) {
    const auto arrows = arrows_into(lane, event);
    Spot& at = lane.last;
    at.micros = std::max(aligned_micros(lane), at.micros + 2);
    for (const auto& arrow : arrows) at.micros = std::max(at.micros, arrow.second.micros + 2);

    out_->slice(at, describe(event.body, lane.walk.target()), event);
    for (const auto& [name, from] : arrows) out_->arrow(name, from, at);
    const Issue* issue = lane.walk.issue();
    const bool starts_arrows =
        drawn_.contains({lane.source, event.seq}) ||
        std::holds_alternative<event::ActivationRequested>(event.body) ||
        (issue != nullptr && (issue->rejected == event.seq || issue->caught_up == event.seq));
    if (starts_arrows) drawn_[{lane.source, event.seq}] = at;

    for (const Change& change : lane.walk.changes()) {
      out_->counter(at, "attribute", fmt::format("{}.{}", lane.walk.actor().text(), change.attribute.text()),
                    change.after);
    }
    const auto [first, last] =
        findings_.equal_range({std::string(lane.walk.model().name().text()), event.seq});
    for (auto each = first; each != last; ++each) out_->marker(at, each->second.first, each->second.second);
    std::visit([&](const auto& body) { draw_lifetime(lane, body); }, event.body);
  }

  // A rollback is a step back in the timeline's counter, and a bar that lasts until its replay has caught up.
  void draw_move(Lane& lane, const ticks::Move& move) {
    using Kind = ticks::Move::Kind;
    const ticks::TimelineProgress& line = lane.progress.timelines()[move.timeline];
    const std::string label = ticks::timeline_label(line.timeline.text(), line.client.text());
    const auto count = [&](const char* what, std::uint64_t value) {
      out_->counter(lane.last, "tick", fmt::format("{} {}", label, what), static_cast<double>(value));
    };
    count(move.kind == Kind::confirmation ? "confirmed tick" : "tick", move.tick);
    if (move.kind == Kind::rollback) {
      begin(lane, lane.rollbacks, move.timeline, "rollback of " + label);
      count("rollback depth", move.depth);
    }
    if (line.replaying || !lane.rollbacks.contains(move.timeline)) return;
    ++lane.last.micros;
    end(lane, lane.rollbacks, move.timeline);
    count("rollback depth", 0);
  }

  template <class Body>
  void draw_lifetime(Lane& lane, const Body& body) {
    if constexpr (kClassOf<Body>.closes_handle) {
      end(lane, lane.side_effects, body.handle);
    } else if constexpr (kClassOf<Body>.opens_handle) {
      if (const SideEffect* live = lane.walk.model().side_effects().find(body.handle)) {
        begin(lane, lane.side_effects, body.handle,
              fmt::format("{} {}", live->origin == Origin::predicted ? "predicted" : "effect",
                          live->name.text()));
      }
    } else if constexpr (std::is_same_v<Body, event::AbilityStarted>) {
      begin(lane, lane.activations, NameTuple{body.actor, body.ability, {}, body.key},
            fmt::format("ability {}", body.ability.text()));
    } else if constexpr (std::is_same_v<Body, event::AbilityEnded>) {
      end(lane, lane.activations, NameTuple{body.actor, body.ability, {}, body.key});
    } else if constexpr (std::is_same_v<Body, event::WorldEnded> ||
                         std::is_same_v<Body, event::ActorDestroyed>) {
      end_departed(lane);
    }
  }

  // Ends each lifetime that the model no longer has.
  void end_departed(Lane& lane) {
    const SourceModel& model = lane.walk.model();
    std::map<std::uint64_t, std::string> departed;  // By id, so that the output does not vary.
    const auto ends_unless = [&](bool is_live, const Lifetime& lifetime) {
      if (!is_live) departed.emplace(lifetime.id, lifetime.name);
      return !is_live;
    };
    std::erase_if(lane.side_effects, [&](const auto& open) {
      return ends_unless(model.side_effects().find(open.first) != nullptr, open.second);
    });
    erase_if(lane.activations, [&](const auto& open) {
      const Ability* ability = model.activations().find_ability(open.first.first, open.first.second);
      const auto is_it = [&](const auto& run) { return run.second == open.first.number; };
      return ends_unless(ability != nullptr && std::ranges::any_of(ability->runs, is_it), open.second);
    });
    for (const auto& [id, name] : departed) out_->end_lifetime(lane.last, name, id);
  }

  template <class Open, class Id>
  void begin(const Lane& lane, Open& open, const Id& id, const std::string& name) {
    end(lane, open, id);
    open[id] = {out_->begin_lifetime(lane.last, name), name};
  }

  template <class Open, class Id>
  void end(const Lane& lane, Open& open, const Id& id) {
    const auto found = open.find(id);
    if (found == open.end()) return;
    out_->end_lifetime(lane.last, found->second.name, found->second.id);
    open.erase(found);
  }

  ExportRun* run_;
  PerfettoWriter* out_;
  KeyIds ids_;
  Exchanges exchanges_;
  std::vector<SourceClock> clocks_;
  std::map<std::size_t, Lane> lanes_;                 // By source.
  std::set<Turn> turns_;                              // Of the lanes that have events left.
  std::multimap<EventPlace, const Message*> causes_;  // By receiving end.
  std::map<EventPlace, Spot> drawn_;                  // Where arrows may start. Lane 0 until it is drawn.
  // Each one's title and message, by source and seq.
  std::multimap<std::pair<std::string, Seq>, std::pair<std::string, std::string>> findings_;
};

}  // namespace

void export_perfetto(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink) {
  ExportRun run(matches, filter, sink);
  PerfettoWriter out(run);
  for (std::size_t place = 0; place < matches.size(); ++place) {
    MatchPainter(*matches.open(place), run, out).paint();
  }
  out.finish();
  run.finish();
}

}  // namespace hindsight::replay
