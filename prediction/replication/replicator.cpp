#include "prediction/replication/replicator.hpp"

#include <algorithm>
#include <utility>

#include "prediction/replication/actor_state.hpp"

namespace hindsight::prediction::detail {

void Replicator::add_actor(const Actor& actor) { actors_[actor.id] = {&actor, actor.version}; }

bool Replicator::is_shown(ActorId actor) const {
  const auto found = actors_.find(actor);
  return found != actors_.end() && found->second.shown;
}

std::uint32_t Replicator::show(Actor& actor) {
  ActorProgress& progress = actors_[actor.id];
  progress.shown = true;
  if (progress.incarnation != 0) progress.first_version = ++actor.version;
  return progress.incarnation;
}

void Replicator::hide(const Actor& actor) {
  ActorProgress& progress = actors_[actor.id];
  progress = {.actor = &actor,
              .cues_after = actor.version,
              .hidden_at = actor.version,
              .incarnation = progress.incarnation + (progress.shown ? 1 : 0)};
}

void Replicator::changed_under_key(const Actor& actor) {
  // For a client that sends no receipts, later changes join the last entry.
  constexpr std::size_t kMostKept = 64;
  const auto found = actors_.find(actor.id);
  if (found == actors_.end() || !found->second.shown) return;
  std::vector<KeyedChange>& keyed = found->second.keyed;
  if (keyed.empty() || (keyed.back().version <= found->second.sent && keyed.size() < kMostKept))
    keyed.push_back({acknowledgements_});
  keyed.back().version = actor.version;
}

void Replicator::acknowledge(std::uint16_t key) {
  if (!unconfirmed_[key]) ++key_count_;
  unconfirmed_[key] = true;
  if (!listed_[key]) keys_.push_back({key, acknowledgements_});
  listed_[key] = true;
  ++acknowledgements_;
}

void Replicator::confirm(const Receipt& receipt) {
  is_extended_ = receipt.extended;
  for (const ActorVersion& has : receipt.actors) {
    const auto found = actors_.find(has.actor);
    if (found == actors_.end() || has.version < found->second.first_version) continue;
    ActorProgress& progress = found->second;
    progress.confirmed = std::clamp(has.version, progress.confirmed, progress.sent);
    progress.cues_after = std::max(progress.cues_after, progress.confirmed);
    std::erase_if(progress.keyed,
                  [&](const KeyedChange& change) { return change.version <= progress.confirmed; });
  }
  for (const std::uint16_t key : receipt.acknowledged) {
    if (key > kLastKey || !unconfirmed_[key]) continue;
    unconfirmed_[key] = false;
    --key_count_;
  }
}

ActorState Replicator::state_of(const Frame& frame, const ActorProgress& progress) const {
  const std::uint64_t since = is_extended_.value_or(false) ? progress.confirmed : 0;
  ActorState state =
      state_for(frame.rules, frame.client, *progress.actor, since, progress.cues_after, frame.now);
  if (since == 0) state.incarnation = progress.incarnation;
  return state;
}

void Replicator::send_keys(const Frame& frame, UpdateWriter& writer) {
  const auto is_due = [&](const OwedKey& key) {
    return frame.now - key.sent_at >= frame.settings.resend_after;
  };
  if (std::ranges::none_of(keys_, is_due)) return;

  // Keys from this serial on rest on state that the client may lack.
  std::uint64_t unsafe_from = acknowledgements_;
  std::size_t bytes = 0;
  keyed_.clear();
  for (auto& [id, progress] : actors_) {
    if (progress.keyed.empty()) continue;
    unsafe_from = std::min(unsafe_from, progress.keyed.front().serial);
    if (bytes > writer.left()) continue;
    Keyed& keyed = keyed_.emplace_back(Keyed{&progress, state_of(frame, progress), 0});
    bytes += keyed.size = writer.size_of(keyed.state);
  }
  const bool has_state = bytes + kKeyBytes <= writer.left();
  for (Keyed& keyed : keyed_) {
    if (!has_state) break;
    writer.add(std::move(keyed.state), keyed.size);
    keyed.progress->sent = keyed.progress->actor->version;
    keyed.progress->sent_at = frame.now;
  }
  std::size_t beside_state = has_state ? writer.left() / kKeyBytes : 0;
  for (OwedKey& key : keys_) {
    if (!is_due(key) || (beside_state == 0 && key.serial >= unsafe_from)) continue;
    if (beside_state != 0) --beside_state;
    writer.add(key.number);
    key.sent_at = frame.now;
  }
}

void Replicator::send_updates(const Frame& frame, StateUpdate&& blank, std::vector<Packet>& packets) {
  for (const OwedKey& key : keys_) listed_[key.number] = unconfirmed_[key.number];
  std::erase_if(keys_, [this](const OwedKey& key) { return !listed_[key.number]; });

  blank.compact = is_extended_.value_or(false);
  UpdateWriter writer(packets, blank, room_in_packet(frame.settings),
                      is_extended_.value_or(true) ? &fragmented_ : nullptr);
  send_keys(frame, writer);
  for (auto& [id, progress] : actors_) {
    const std::uint64_t version = progress.actor->version;
    const bool resend = frame.now - progress.sent_at >= frame.settings.resend_after;
    // A client that knows no incarnations may have given its receipt just before it despawned the actor.
    const bool is_sure =
        progress.confirmed == version && (progress.incarnation == 0 || is_extended_.value_or(true));
    if (!progress.shown || is_sure || (progress.sent == version && !resend)) continue;
    ActorState state = state_of(frame, progress);
    const std::size_t size = writer.size_of(state);
    writer.add(std::move(state), size);
    // The first state is wasted if it overtakes the actor's spawn, so the second follows it closely.
    progress.sent_at = frame.now - (progress.sent == 0 ? 0.8 * frame.settings.resend_after : 0);
    progress.sent = version;
  }
}

bool Replicator::is_up_to_date() const {
  return key_count_ == 0 && std::ranges::all_of(actors_, [](const auto& entry) {
           const ActorProgress& progress = entry.second;
           return (progress.shown ? progress.confirmed : progress.hidden_at) == progress.actor->version;
         });
}

}  // namespace hindsight::prediction::detail
