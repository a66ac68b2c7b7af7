#include "replay/ticks/tick_model.hpp"

#include <algorithm>

#include "replay/ticks/checked_track.hpp"

namespace hindsight::replay {
namespace ticks {
namespace {

constexpr std::size_t kMostTracks = 16384;
// Every two sources of a timeline are compared.
constexpr std::size_t kMostSourcesOfATimeline = 64;

// All that is kept of one source's ticks.
struct SourceTicks {
  explicit SourceTicks(CheckedSource& checked) : source(&checked) {}

  CheckedSource* source;
  CountedVector<CountedPointer<CheckedTrack>> all;  // In the order in which they began.
  TupleMap<CheckedTrack*> tracks;                   // By timeline and, on a server, client.
  NameMap<CheckedTrack*> latest;                    // On a server, by timeline alone.
  CountedVector<CheckedTrack*> in_frame;
  PaceCounts paces;
  ReplayedCue cues;
  FirstFindings cue_findings;
  std::uint64_t unplaced_cues = 0;
};

// Sorts events into tracks, and links the tracks of one timeline. A timeline's name holds for the whole
// match, except that a server which names a client for it shares it with that client alone.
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
      if (ticks.unplaced_cues == 0) return;
      Reporter(*match_, *ticks.source)
          .skip(ReplayedCue::kInfo, "played a cue with only one of timeline and tick", ticks.unplaced_cues);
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
    if (static_cast<bool>(played.timeline) != played.tick.has_value()) ++ticks.unplaced_cues;
    ticks.cues.on(ticks.cue_findings, ticks.source->status(), played);
    if (ticks.cue_findings.has_news() && !match_->sealed) tell_cues(ticks);
  }

  void tell_cues(SourceTicks& ticks) {
    CheckedSource& source = *ticks.source;
    ticks.cue_findings.tell(Reporter(*match_, source), source.status().is_server() ? Name() : source.name);
  }

  CheckedTrack& track_for(SourceTicks& ticks, const event::TickSimulated& simulated) {
    const NameTuple names = names_of(ticks, simulated);
    CheckedTrack* const* known = find_in(ticks.tracks, names);
    if (known == nullptr) return begin(ticks, names);
    const Track& track = (*known)->track();
    return track.is_interrupted() && simulated.tick <= track.newest() ? begin_again(ticks, names) : **known;
  }

  CheckedTrack& track_for(SourceTicks& ticks, const event::TickConfirmed& confirmed) {
    const NameTuple names = names_of(ticks, confirmed);
    CheckedTrack* const* known = find_in(ticks.tracks, names);
    // A server may acknowledge a shared timeline to each client, or name the client only in its steps.
    if (known == nullptr && names.second) known = find_in(ticks.tracks, NameTuple{names.first});
    if (!names.second && (known == nullptr || !(*known)->track().newest())) {
      if (CheckedTrack* const* latest = find_in(ticks.latest, names.first)) known = latest;
    }
    if (known == nullptr) return begin(ticks, names);
    const Track& track = (*known)->track();
    const bool starts_over =
        track.is_interrupted() && track.confirmed() != nullptr && confirmed.tick < track.confirmed()->tick;
    return starts_over ? begin_again(ticks, names) : **known;
  }

  template <class Body>
  static NameTuple names_of(const SourceTicks& ticks, const Body& body) {
    return {body.timeline, ticks.source->status().is_server() ? body.client : Name()};
  }

  CheckedTrack& add_track(SourceTicks& ticks, const NameTuple& names) {
    if (ticks.all.size() == kMostTracks) throw PastLimit("it has more than {} timelines", kMostTracks);
    CheckedTrack& track = *ticks.all.emplace_back(
        make_counted<CheckedTrack>(*match_, *ticks.source, ticks.paces, names.first, names.second));
    ticks.tracks[names] = &track;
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
    const NameTuple shared{names.first};
    const NameTuple own{names.first, ticks.source->name};
    if (names.second) {
      if (!groups_.contains(names)) claim(names);
      join(groups_[names], track, true);
    } else if (!track.track().is_server() && groups_.contains(own)) {
      join(groups_[own], track, true);
    } else {
      join(groups_[shared], track, false);
    }
    return track;
  }

  // A server has named the client of a timeline, so that client's track is no longer the whole match's.
  void claim(const NameTuple& names) {
    Group* shared = find_in(groups_, NameTuple{names.first});
    if (shared == nullptr) return;
    const auto place =
        std::ranges::find(*shared, names.second, [](auto* track) { return track->source().name; });
    if (place == shared->end()) return;
    CheckedTrack* track = *place;
    shared->erase(place);
    track->unlink();
    groups_[names].push_back(track);
  }

  static void join(Group& group, CheckedTrack& track, bool alone) {
    if (group.size() < kMostSourcesOfATimeline) {
      for (CheckedTrack* other : group) {
        if (&other->source() != &track.source()) track.link(*other, alone);
      }
    } else {
      track.leave_uncompared("shares a timeline with 64 sources that came before it");
    }
    group.push_back(&track);
  }

  CheckedMatch* match_;
  CountedVector<CountedPointer<SourceTicks>> sources_;  // By place. Null for a source with no ticks.
  TupleMap<Group> groups_;                              // By timeline and the client that a server named.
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
