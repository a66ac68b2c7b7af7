#include "replay/state/state_lookup.hpp"

#include <algorithm>

#include "replay/state/snapshot.hpp"

namespace hindsight::replay {

StateLookup::StateLookup(const Match& match, std::size_t source, const StateLookupOptions& options)
    : match_(&match),
      source_(source),
      interval_(options.interval),
      snapshots_(options.file, std::bind_front(&Match::stamp, &match, source)) {}

StateLookup::~StateLookup() = default;

SourceState StateLookup::state_at(const Point& point) {
  rewind(point);
  for (; next_ != nullptr && point.includes(*next_); next_ = cursor_->next()) {
    state_->apply(*next_);
    ticks_.read(next_->body);
    reach_ = {next_->seq, std::max(reach_.frame, next_->frame), std::max(reach_.time, next_->time)};
    ++replayed_;
    // A large state is saved less often, so that saving never costs much more than replaying.
    if (reach_.seq >= snapshots_.newest() +
                          std::max<Seq>(interval_, state_->model().side_effects().size() + ticks_.size())) {
      snapshots_.add(reach_, ticks_.save() + Snapshot::save(state_->model()));
    }
  }
  SourceState state = state_of(state_->model());
  state.timelines = ticks_.states();
  return state;
}

// Leaves the model where it is if that is on the way to the point, and no snapshot is nearer.
void StateLookup::rewind(const Point& point) {
  const Seq at = state_ != nullptr && point.includes(reach_) ? reach_.seq : 0;
  const auto nearest = snapshots_.nearest(point, at);
  if (at != 0 && !nearest) return;

  cursor_.reset();
  state_ = std::make_unique<ReplayedSource>(match_->sources()[source_]);
  reach_ = nearest ? nearest->reach : Reach();
  ticks_ = {};
  if (nearest) Snapshot::restore(ticks_.restore(nearest->bytes, match_->names()), match_->names(), *state_);
  cursor_ = match_->read_from(source_, reach_.seq + 1);
  next_ = cursor_->next();
}

}  // namespace hindsight::replay
