#include "replay/input/unreal/call_order.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include "schemas/events/limits.hpp"

namespace hindsight::replay::unreal {
namespace {

// How far apart the lines of one nested call may be.
constexpr std::size_t kLookAhead = 32;

using OwnerAndHandle = std::pair<std::uint32_t, std::uint32_t>;
OwnerAndHandle owner_and_handle(const AbilityLine& line) { return {line.owner.id(), line.handle.id()}; }

std::span<AbilityLine> rest_of_frame(std::vector<AbilityLine>& lines, std::size_t at) {
  const std::uint64_t frame = lines[at].place.moment.frame;
  std::size_t end = at + 1;
  while (end < lines.size() && end - at <= kLookAhead && lines[end].place.moment.frame == frame) ++end;
  return std::span(lines).subspan(at, end - at);
}

// A parent has a slightly older key than its child, or the same key if the child only borrowed it.
bool is_parent_of(const AbilityLine& parent, const AbilityLine& child) {
  for (const AbilityLine* line : {&parent, &child}) {
    if (line->kind != Kind::activated || line->side != Role::client || !line->has_client_key()) return false;
  }
  const std::size_t keys_back = (child.key + limits::kMaxKey - parent.key) % limits::kMaxKey;
  return keys_back == 0 ? parent.is_request && !child.is_request : keys_back <= kLookAhead;
}

void put_parents_first(std::vector<AbilityLine>& lines) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::span<AbilityLine> frame = rest_of_frame(lines, at);
    for (auto later = frame.begin() + 1; later != frame.end(); ++later) {
      if (is_parent_of(*later, frame[0])) std::rotate(frame.begin(), later, later + 1);
    }
  }
}

void join_end(AbilityLine& end, const AbilityLine& start) {
  end.side = start.side;
  end.key = start.key;
  end.server_key = start.server_key;
}

void join_ends(std::vector<AbilityLine>& lines) {
  // Later rotations move only lines that come after these, so the pointers stay true.
  std::map<OwnerAndHandle, std::deque<const AbilityLine*>> running;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    AbilityLine& line = lines[at];
    std::deque<const AbilityLine*>& starts = running[owner_and_handle(line)];
    if (line.kind == Kind::activated ||
        (line.kind == Kind::confirmed && line.server_key && !line.is_repeat)) {
      if (starts.size() == kLookAhead) starts.pop_front();
      starts.push_back(&line);
    }
    if (line.kind != Kind::ended) continue;
    // An instant ability prints its end first: bring the activation that follows in front of it.
    const std::span<AbilityLine> frame = rest_of_frame(lines, at);
    const auto own = std::ranges::find_if(frame, [&line](const AbilityLine& later) {
      return later.kind == Kind::activated && owner_and_handle(later) == owner_and_handle(line);
    });
    if (own != frame.end() && std::ranges::find(starts, own->side, &AbilityLine::side) == starts.end()) {
      std::rotate(frame.begin(), own, own + 1);
      join_end(frame[1], frame[0]);
      ++at;
    } else if (!starts.empty()) {
      join_end(line, *starts.front());
      starts.pop_front();
    }
  }
}

}  // namespace

void restore_call_order(Play& play) {
  join_ends(play.lines);
  put_parents_first(play.lines);
}

}  // namespace hindsight::replay::unreal
