#include "replay/ticks/tick_model.hpp"

#include <algorithm>

#include "replay/ticks/checked_track.hpp"
#include "replay/ticks/progress/timeline_finder.hpp"

namespace hindsight::replay {
namespace ticks {
namespace {

constexpr std::size_t kMostTracks = 16384;
// Every two sources of a timeline are compared.
constexpr std::size_t kMostSourcesOfATimeline = 64;
constexpr std::size_t kMostPairs = 262144;

// All that is kept of one source's ticks.
struct SourceTicks {
  explicit SourceTicks(CheckedSource& checked) : source(&checked) {}

  CheckedSource* source;
  TimelineFinder finder;
  CountedVector<CountedPointer<CheckedTrack>> all;  // In the order in which they began.
  TupleMap<CheckedTrack*> tracks;                   // By timeline and, on a server, client.
  NameMap<CheckedTrack*> latest;                    // On a server, the last to begin under each name.
  CountedVector<CheckedTrack*> in_frame;
  PaceCounts paces;
  ReplayedCue cues;
  FirstFindings cue_findings;
  std::uint64_t unplaced_cues = 0;
  NameMap<bool> of_many_clients;  // A server's timelines of which a cue does not say whose it is.
  std::uint64_t cues_of_many = 0;
};

// Sorts events into tracks, and links the tracks of one timeline. A timeline's name holds for the whole
// match, unless a server names a client for it: then each client has its own.
class TickModel final : public Model {
 public:
  explicit TickModel(CheckedMatch& match) : match_(&match) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& step) override {
    SourceTicks* ticks = find(source);
    if (ticks == nullptr && !is_about_ticks(event.body)) return;
    if (ticks == nullptr) ticks = &add(source);
    if (step.frame_ended) end_frame(*ticks, {step.last_frame, step.last});
    if (const auto* simulated = std::get_if<event::TickSimulated>(&event.body)) {
      in_frame(*ticks, track_for(*ticks, *simulated)).feed(*simulated);
    } else if (const auto* confirmed = std::get_if<event::TickConfirmed>(&event.body)) {
      in_frame(*ticks, track_for(*ticks, *confirmed)).feed(*confirmed);
    } else if (const auto* played = std::get_if<event::CuePlayed>(&event.body)) {
      play(*ticks, *played);
    } else if (const auto* ended = std::get_if<event::WorldEnded>(&event.body)) {
      end_world(*ticks, ended->client);
    }
  }

  Pace pace_of(const CheckedSource& client) const override {
    const SourceTicks* ticks = find(client);
    if (ticks == nullptr) return Pace::level;
    if (ticks->paces.behind != 0) return Pace::behind;
    return ticks->paces.ahead != 0 ? Pace::ahead : Pace::level;
  }

  void retire(CheckedSource& source) override {
    if (SourceTicks* ticks = find(source)) end_world(*ticks, {});
  }

  void abandon() override {
    for_each_source([&](SourceTicks& ticks) {
      tell_cues(ticks);
      for (const auto& track : ticks.all) track->tell();
    });
  }

  void finish() override {
    for_each_source([](SourceTicks& ticks) { end_world(ticks, {}); });
    abandon();
    for_each_source([&](const SourceTicks& ticks) {
      for (const auto& track : ticks.all) {
        if (!only_acknowledged_early(ticks, track->track())) track->note_skips();
      }
      Reporter reporter(*match_, *ticks.source);
      if (ticks.unplaced_cues != 0)
        reporter.skip(ReplayedCue::kInfo, "played a cue that lacks its timeline or its tick",
                      ticks.unplaced_cues);
      if (ticks.cues_of_many != 0)
        reporter.skip(ReplayedCue::kInfo, "played a cue on a timeline whose name several clients use",
                      ticks.cues_of_many);
    });
  }

 private:
  using Group = CountedVector<CheckedTrack*>;

  SourceTicks* find(const CheckedSource& source) const {
    return source.place < sources_.size() ? sources_[source.place].get() : nullptr;
  }

  SourceTicks& add(CheckedSource& source) {
    sources_.resize(std::max(sources_.size(), source.place + 1));
    match_->has_ticks = true;
    return *(sources_[source.place] = make_counted<SourceTicks>(source));
  }

  template <class Visit>
  void for_each_source(Visit visit) {
    for (const auto& ticks : sources_) {
      if (ticks) visit(*ticks);
    }
  }

  // Whether it holds nothing but a server's acknowledgements from before the steps, which another track has.
  static bool only_acknowledged_early(const SourceTicks& ticks, const Track& track) {
    CheckedTrack* const* shared = find_in(ticks.tracks, NameTuple{track.timeline()});
    return track.is_server() && !track.newest() && shared != nullptr && &(*shared)->track() == &track &&
           ticks.latest.at(track.timeline())->track().newest();
  }

  static CheckedTrack& in_frame(SourceTicks& ticks, CheckedTrack& track) {
    if (!std::exchange(track.is_in_frame, true)) ticks.in_frame.push_back(&track);
    return track;
  }

  static void end_frame(SourceTicks& ticks, const fact::FrameEnded& frame) {
    for (CheckedTrack* track : ticks.in_frame) {
      track->is_in_frame = false;
      track->end_frame(frame);
    }
    ticks.in_frame.clear();
  }

  // With a `client`, only that client's timelines end.
  static void end_world(SourceTicks& ticks, Name client) {
    if (!client) ticks.cues = {};
    for (const auto& [names, track] : ticks.tracks) {
      if ((!client || names.second == client) && !track->track().is_interrupted()) track->interrupt();
    }
  }

  void play(SourceTicks& ticks, const event::CuePlayed& played) {
    if (!played.timeline || !played.tick) {
      const bool is_of_a_step =
          played.origin == Origin::predicted && played.key == 0 && played.phase != CuePhase::removed;
      if (played.timeline || played.tick || is_of_a_step) ++ticks.unplaced_cues;
    } else if (ticks.of_many_clients.contains(played.timeline)) {
      return void(++ticks.cues_of_many);
    }
    ticks.cues.on(ticks.cue_findings, ticks.source->status(), played);
    if (ticks.cue_findings.has_news() && !match_->sealed) tell_cues(ticks);
  }

  void tell_cues(SourceTicks& ticks) {
    CheckedSource& source = *ticks.source;
    ticks.cue_findings.tell(Reporter(*match_, source), source.status().is_server() ? Name() : source.name);
  }

  CheckedTrack& track_for(SourceTicks& ticks, const event::TickSimulated& simulated) {
    const NameTuple names = ticks.finder.of_step(simulated.timeline, client_in(ticks, simulated));
    CheckedTrack* const* known = find_in(ticks.tracks, names);
    if (known == nullptr) return begin(ticks, names);
    const Track& track = (*known)->track();
    return track.is_interrupted() && simulated.tick <= track.newest() ? begin_again(ticks, names) : **known;
  }

  CheckedTrack& track_for(SourceTicks& ticks, const event::TickConfirmed& confirmed) {
    const NameTuple names = ticks.finder.of_confirmation(confirmed.timeline, client_in(ticks, confirmed));
    CheckedTrack* const* known = find_in(ticks.tracks, names);
    if (known == nullptr) return begin(ticks, names);
    const Track& track = (*known)->track();
    const bool starts_over =
        track.is_interrupted() && track.confirmed() != nullptr && confirmed.tick < track.confirmed()->tick;
    return starts_over ? begin_again(ticks, names) : **known;
  }

  template <class Body>
  static Name client_in(const SourceTicks& ticks, const Body& body) {
    return ticks.source->status().is_server() ? body.client : Name();
  }

  CheckedTrack& add_track(SourceTicks& ticks, const NameTuple& names) {
    if (ticks.all.size() == kMostTracks) throw PastLimit("it has more than {} timelines", kMostTracks);
    CheckedTrack& track = *ticks.all.emplace_back(
        make_counted<CheckedTrack>(*match_, *ticks.source, ticks.paces, names.first, names.second));
    const bool is_new = ticks.tracks.insert_or_assign(names, &track).second;
    if (CheckedTrack* const* other = find_in(ticks.latest, names.first);
        is_new && other != nullptr && (*other)->track().newest())
      ticks.of_many_clients.try_emplace(names.first);
    if (track.track().is_server()) ticks.latest[names.first] = &track;
    return track;
  }

  // Nothing says which of another source's ticks of these numbers are the same ones.
  CheckedTrack& begin_again(SourceTicks& ticks, const NameTuple& names) {
    CheckedTrack& track = add_track(ticks, names);
    track.leave_uncompared("counted a timeline's ticks anew after world_ended, without a new name");
    return track;
  }

  CheckedTrack& begin(SourceTicks& ticks, const NameTuple& names) {
    CheckedTrack& track = add_track(ticks, names);
    if (names.second && by_client_.try_emplace(names.first).second) part_clients(names.first);
    NameTuple group = names;
    if (!track.track().is_server() && by_client_.contains(names.first)) group.second = ticks.source->name;
    join(groups_[group], track, static_cast<bool>(group.second));
    return track;
  }

  // A server has named a client for the timeline, so each client has one of its own under that name.
  void part_clients(Name timeline) {
    Group servers;
    for (CheckedTrack* track : std::exchange(groups_[{timeline}], {})) {
      if (track->track().is_server()) {
        servers.push_back(track);
      } else {
        track->unlink();
        groups_[{timeline, track->source().name}].push_back(track);
      }
    }
    groups_[{timeline}] = std::move(servers);
  }

  void join(Group& group, CheckedTrack& track, bool alone) {
    if (group.size() >= kMostSourcesOfATimeline) {
      track.leave_uncompared("shares a timeline with 64 sources that came before it");
    } else if (pairs_ + group.size() > kMostPairs) {
      track.leave_uncompared("shares a timeline in a match that already compares 262,144 pairs of sources");
    } else {
      pairs_ += group.size();
      track.link(group, alone);
    }
    group.push_back(&track);
  }

  CheckedMatch* match_;
  CountedVector<CountedPointer<SourceTicks>> sources_;  // By place. Null for a source with no ticks.
  TupleMap<Group> groups_;                              // By timeline and, if it is in `by_client_`, client.
  NameMap<bool> by_client_;  // The timelines for which a server has named a client.
  std::size_t pairs_ = 0;
};

}  // namespace
}  // namespace ticks

std::unique_ptr<Model> make_tick_model(CheckedMatch& match) {
  return std::make_unique<ticks::TickModel>(match);
}

void list_tick_rules(std::vector<const RuleInfo*>& infos) {
  ticks::TrackRules::list(infos);
  infos.insert(infos.end(),
               {&ticks::InputMismatch::kInfo, &ticks::Desync::kInfo, &ticks::ReplayedCue::kInfo});
}

}  // namespace hindsight::replay
