#include "replay/input/files/staged_run.hpp"

#include <algorithm>
#include <cstring>

#include "base/error/error.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/events/flat_event.hpp"

namespace hindsight::replay {
namespace {

// Calls `change` on every name in an event. Casting away const is safe: the lists lie in the cursor's own
// buffer.
template <class Member, class Change>
HINDSIGHT_INLINE void change_names(Member& member, Change& change) {
  if constexpr (std::is_same_v<Member, Name>) {
    change(member);
  } else if constexpr (kIsOptional<Member>) {
    if (member) change_names(*member, change);
  } else if constexpr (kIsList<Member>) {
    for (const auto& item : member) change_names(const_cast<typename Member::value_type&>(item), change);
  } else if constexpr (std::is_aggregate_v<Member> || std::is_same_v<Member, EventBody>) {
    for_each_field(member, [&change](const Field&, auto& inner) { change_names(inner, change); });
  }
}

}  // namespace

StagedRunCursor::StagedRunCursor(const StagedRun& run, const std::optional<File>& spill, Names& names,
                                 Seq from)
    : chunks_(std::ranges::lower_bound(run, from, {}, &StagedChunk::last_seq), run.end()),
      spill_(&spill),
      names_(&names),
      from_(from) {}

bool StagedRunCursor::load_chunk() {
  if (chunks_.empty()) return false;
  const StagedChunk& chunk = chunks_.front();
  chunks_ = chunks_.subspan(1);
  offset_ = 0;
  if (!chunk.memory.empty()) {
    buffer_ = chunk.memory;
    return true;
  }
  buffer_.resize(chunk.size);
  if ((*spill_)->read_at(chunk.file_offset, {reinterpret_cast<char*>(buffer_.data()), chunk.size}) !=
      chunk.size) {
    throw Error("{} was cut short", (*spill_)->name());
  }
  return true;
}

void StagedRunCursor::adopt(Name& name) {
  if (!name) return;
  Name& adopted = adopted_[name];
  if (!adopted) adopted = names_->intern(name.text());
  name = adopted;
}

const Event* StagedRunCursor::next() {
  do {
    if (offset_ == buffer_.size() && !load_chunk()) return nullptr;
    std::memcpy(&place_, &buffer_[offset_], sizeof place_);
    offset_ += sizeof place_ + view_flat(&buffer_[offset_ + sizeof place_], event_, extra_);
  } while (event_.seq < from_);
  auto change = [this](Name& name) { adopt(name); };
  change_names(event_.body, change);
  for (Extra& field : extra_) adopt(field.name);
  return &event_;
}

}  // namespace hindsight::replay
