#include "prediction/replication/replicator.hpp"

#include <algorithm>

namespace hindsight::prediction::detail {
namespace {

ActorState state_for(ClientId client, const Actor& actor, std::uint64_t cues_after, double now) {
  ActorState state{actor.id, actor.version, actor.bases, actor.loose_tags};
  state.effects.reserve(actor.effects.size());
  for (const ActiveEffect& effect : actor.effects) {
    state.effects.push_back(
        {effect.order, effect.effect, pack(effect.key, client), effect.magnitude, effect.expires_at - now});
  }
  for (const RecentCue& cue : actor.recent_cues) {
    if (cue.version > cues_after) state.cues.push_back({cue.version, cue.cue, pack(cue.key, client)});
  }
  return state;
}

}  // namespace

void Replicator::add_actor(const Actor& actor) { actors_[actor.id] = {&actor, actor.version}; }

void Replicator::acknowledge(std::uint16_t key) {
  if (!unconfirmed_[key]) ++key_count_;
  unconfirmed_[key] = true;
  if (!listed_[key]) keys_.push_back({key});
  listed_[key] = true;
}

void Replicator::confirm(const Receipt& receipt) {
  for (const ActorVersion& has : receipt.actors) {
    const auto found = actors_.find(has.actor);
    if (found == actors_.end()) continue;
    ActorProgress& progress = found->second;
    progress.confirmed = std::clamp(has.version, progress.confirmed, progress.sent);
    progress.cues_after = std::max(progress.cues_after, progress.confirmed);
  }
  for (const std::uint16_t key : receipt.acknowledged) {
    if (key > kLastKey || !unconfirmed_[key]) continue;
    unconfirmed_[key] = false;
    --key_count_;
  }
}

StateUpdate Replicator::next_update(ClientId client, double now, double resend_after) {
  for (const OwedKey& key : keys_) listed_[key.number] = unconfirmed_[key.number];
  std::erase_if(keys_, [this](const OwedKey& key) { return !listed_[key.number]; });

  StateUpdate update;
  bool resends_key = false;
  for (OwedKey& key : keys_) {
    if (now - key.sent_at < resend_after) continue;
    resends_key = resends_key || key.sent_at != -kForever;
    update.acknowledged.push_back(key.number);
    key.sent_at = now;
  }
  for (auto& [id, progress] : actors_) {
    const std::uint64_t version = progress.actor->version;
    // A key never travels without the state that it may have changed, or the client would lose its prediction
    // before it had the real thing.
    const bool resend = resends_key || now - progress.sent_at >= resend_after;
    if (progress.confirmed == version || (progress.sent == version && !resend)) continue;
    update.actors.push_back(state_for(client, *progress.actor, progress.cues_after, now));
    progress.sent = version;
    progress.sent_at = now;
  }
  return update;
}

bool Replicator::is_up_to_date() const {
  return key_count_ == 0 && std::ranges::all_of(actors_, [](const auto& entry) {
           return entry.second.confirmed == entry.second.actor->version;
         });
}

}  // namespace hindsight::prediction::detail
