#include "replay/shrink/pieces.hpp"

#include <type_traits>
#include <variant>

#include "replay/narrate/source_walk.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

// Pieces that have been joined, as a union-find forest.
class Joins {
 public:
  std::uint32_t root(std::uint32_t piece) {
    while (parents_.size() <= piece) parents_.push_back(static_cast<std::uint32_t>(parents_.size()));
    while (parents_[piece] != piece) piece = parents_[piece] = parents_[parents_[piece]];
    return piece;
  }

  void join(std::uint32_t piece, std::uint32_t into) {
    const std::uint32_t target = root(into);
    const std::uint32_t moved = root(piece);
    parents_[moved] = target;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

class Cutter {
 public:
  void read(KeyIds& ids, std::uint32_t source) {
    handles_.clear();
    runs_.clear();
    ticks_.clear();
    SourceWalk walk(ids, source);
    Seq count = 0;
    while (const Event* event = walk.next()) {
      const KeyId key = walk.key();
      const std::uint32_t part =
          std::visit([&](const auto& body) { return part_of(walk, key, body); }, event->body);
      const std::uint32_t whole = key ? piece_of(key) : part;
      const auto* step = std::get_if<event::TickSimulated>(&event->body);
      const std::uint32_t chain = step != nullptr ? piece_of_tick(*step) : whole;
      cut_.events.push_back(
          {cut_.store.keep(*event), source, event->seq - ++count, key, {chain, whole, part}});
      if (key) link(walk, *event, key, part);
    }
  }

  CutMatch finish() {
    for (CutEvent& each : cut_.events) {
      for (std::size_t grain = 0; grain < joins_.size(); ++grain)
        each.pieces[grain] = joins_[grain].root(each.pieces[grain]);
    }
    return std::move(cut_);
  }

 private:
  struct Run {
    std::uint32_t piece = 0;
    bool ended = false;
  };

  template <class Map, class MapKey>
  std::uint32_t piece_in(Map& pieces, const MapKey& name) {
    const auto [known, is_new] = pieces.try_emplace(name, cut_.pieces);
    if (is_new) ++cut_.pieces;
    return known->second;
  }

  std::uint32_t piece_of(KeyId key) { return piece_in(keys_, key); }

  std::uint32_t piece_of_tick(const event::TickSimulated& step) {
    return piece_in(ticks_, NameTuple{step.timeline, step.client, {}, static_cast<std::int64_t>(step.tick)});
  }

  void link(const SourceWalk& walk, const Event& event, KeyId key, std::uint32_t part) {
    const Issue* issue = walk.issue();
    if (issue != nullptr && issue->issued == event.seq && issue->chain.parent != 0) {
      joins_[0].join(piece_of(key),
                     piece_of({key.client, walk.model().keys().find(issue->chain.parent)->index}));
    }
    if (const KeyId window = walk.window_key(); window && window != key) {
      joins_[0].join(piece_of(window), piece_of(key));
      joins_[1].join(piece_of(window), piece_of(key));
      joins_[2].join(piece_of(window), part);
    }
  }

  template <class Body>
  std::uint32_t part_of(const SourceWalk& walk, KeyId key, const Body& body) {
    const auto named = [&](Name actor, Name what) {
      return piece_in(parts_, NameTuple{key.client, actor, what, key.index});
    };
    if constexpr (kClassOf<Body>.closes_handle) {
      return piece_in(handles_, body.handle);
    } else if constexpr (std::is_same_v<Body, event::EffectApplied>) {
      if (walk.target()) return piece_in(handles_, body.handle);
      return handles_[body.handle] = key ? named(walk.actor(), body.effect) : cut_.pieces++;
    } else if constexpr (std::is_same_v<Body, event::ActionPredicted>) {
      return handles_[body.handle] = key ? named(walk.actor(), body.action) : cut_.pieces++;
    } else if constexpr (std::is_same_v<Body, event::CuePlayed>) {
      return key ? named(body.actor, body.cue) : cut_.pieces++;
    } else if constexpr (kClassOf<Body>.slot_data) {
      return key ? named({}, body.ability) : run_of(body.actor, body.ability, body.activation).piece;
    } else if constexpr (std::is_same_v<Body, event::AbilityStarted>) {
      if (key) return named(body.actor, {});
      Run& run = run_of(body.actor, body.ability, body.key);
      if (run.ended) run = {cut_.pieces++};
      return run.piece;
    } else if constexpr (std::is_same_v<Body, event::AbilityEnded>) {
      if (key) return named(body.actor, {});
      Run& run = run_of(body.actor, body.ability, body.key);
      run.ended = true;
      return run.piece;
    } else if constexpr (std::is_same_v<Body, event::SourceStarted> ||
                         std::is_same_v<Body, event::RuntimeStarted> ||
                         std::is_same_v<Body, event::SourceStopped>) {
      return piece_in(parts_, NameTuple{walk.model().name()});
    } else {
      return key ? piece_of(key) : cut_.pieces++;
    }
  }

  // An activation with no client key.
  Run& run_of(Name actor, Name ability, Key key) {
    const auto [run, is_new] = runs_.try_emplace({actor, ability, {}, key}, Run{cut_.pieces});
    if (is_new) ++cut_.pieces;
    return run->second;
  }

  CutMatch cut_;
  std::array<Joins, 3> joins_;  // By grain.
  KeyIdMap<std::uint32_t> keys_;
  TupleMap<std::uint32_t> parts_;
  // These three are of the source that is being read.
  boost::unordered_flat_map<Handle, std::uint32_t> handles_;
  TupleMap<Run> runs_;
  TupleMap<std::uint32_t> ticks_;
};

}  // namespace

CutMatch cut_into_pieces(const Match& match) {
  KeyIds ids(match);
  Cutter cutter;
  for (std::uint32_t source = 0; source < match.sources().size(); ++source) cutter.read(ids, source);
  return cutter.finish();
}

}  // namespace hindsight::replay
