#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {
namespace {

fact::Observer& nobody() {
  static fact::Observer observer;
  return observer;
}

}  // namespace

SourceModel::SourceModel(Name name, const SourceStatus& status, fact::Observer& observer)
    : name_(name), status_(&status), observer_(&observer), keys_(status, observer) {}

void SourceModel::apply(const Event& event, const StreamStep& step) {
  now_ = &event;
  subject_ = {};
  if (step.gap) keys_.forget_all();
  step.tell(*observer_);
  if (actors_.is_purge_due() && idle_seconds_) sweep_actors();
  std::visit([this](const auto& body) { on(body); }, event.body);
}

const Attribute* SourceModel::find_attribute(Name actor, Name attribute) const {
  const Actor* known = actors_.find(actor);
  return known != nullptr ? find_in(known->attributes, attribute) : nullptr;
}

const CueState* SourceModel::find_cue(Name actor, Name cue) const {
  const Actor* known = actors_.find(actor);
  return known != nullptr ? find_in(known->cues, cue) : nullptr;
}

ReplayedSource::ReplayedSource(Name name) : ReplayedSource(name, nobody()) {}

void ReplayedSource::apply(const Event& event) try {
  const StreamStep step = stream_.advance(event);
  if (stream_.status().past_limit.empty()) model_.apply(event, step);
} catch (const PastLimit& limit) {
  stream_.give_up(limit);
  model_.subject_ = {};
}

}  // namespace hindsight::replay
