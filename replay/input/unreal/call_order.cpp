#include "replay/input/unreal/unreal_entries.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "schemas/events/limits.hpp"

namespace hindsight::replay::unreal {
namespace {

// How far apart the lines of one nested call may be.
constexpr std::size_t kLookAhead = 32;

using Slot = std::pair<std::uint32_t, std::uint32_t>;  // Owner and handle.
Slot slot_of(const Entry& entry) { return {entry.owner.id(), entry.handle.id()}; }
bool has_client_key(const Entry& entry) { return entry.key != 0 && !entry.server_key; }

std::optional<Role> only_side_that_prints(const Entry& entry) {
  if (entry.kind == Kind::activated || entry.kind == Kind::ended) return std::nullopt;
  if (entry.kind == Kind::warning) {
    const std::string_view name = entry.detail.text();
    if (name == "wrong_side" || name == "replicated_per_execution") return std::nullopt;
    return name == "target_data_overwritten" ? Role::server : Role::client;
  }
  return entry.kind == Kind::refused || entry.kind == Kind::accepted || entry.kind == Kind::acknowledged
             ? Role::server
             : Role::client;
}

// Marks the second `Activated` for one key as the server's. Returns the owners that show signs of having a
// client.
std::set<std::uint32_t> pair_activations(std::vector<Entry>& entries) {
  // A number that comes round again is a new key.
  constexpr std::size_t kEntriesPerWrap = 8192;
  std::set<std::uint32_t> owners;
  std::map<std::tuple<std::uint32_t, std::uint16_t, std::uint32_t>, std::size_t>
      unpaired;  // By ability, key and owner.
  for (std::size_t at = 0; at < entries.size(); ++at) {
    Entry& entry = entries[at];
    if (entry.kind == Kind::confirmed) {
      owners.insert(entry.owner.id());
      unpaired.erase({entry.ability.id(), entry.key, entry.owner.id()});
    } else if (entry.kind == Kind::rejected) {
      const auto first = unpaired.lower_bound({entry.ability.id(), entry.key, 0});
      if (first == unpaired.end() || entries[first->second].ability != entry.ability ||
          entries[first->second].key != entry.key)
        continue;
      owners.insert(std::get<2>(first->first));
      unpaired.erase(first);
    } else if (entry.kind == Kind::activated && has_client_key(entry)) {
      const auto [first, is_new] =
          unpaired.try_emplace({entry.ability.id(), entry.key, entry.owner.id()}, at);
      if (is_new || at - std::exchange(first->second, at) > kEntriesPerWrap) continue;
      entry.side = Role::server;
      owners.insert(entry.owner.id());
      unpaired.erase(first);
    }
  }
  return owners;
}

void assign_sides(std::vector<Entry>& entries, std::optional<Role> forced_side) {
  const std::set<std::uint32_t> client_owners = pair_activations(entries);
  const auto any = [&entries](auto test) { return std::ranges::any_of(entries, test); };
  const bool client_wrote =
      any([](const Entry& entry) { return only_side_that_prints(entry) == Role::client; });
  const bool server_wrote =
      any([](const Entry& entry) { return only_side_that_prints(entry) == Role::server; });
  const bool has_pairs = any([](const Entry& entry) { return entry.side == Role::server; });
  const bool is_mixed =
      !forced_side && (client_wrote ? server_wrote || has_pairs : has_pairs && !server_wrote);
  const bool only_server_keys =
      !client_wrote && !any(has_client_key) && any([](const Entry& entry) { return entry.server_key; });
  const Role lone_side = forced_side.value_or(server_wrote || only_server_keys ? Role::server : Role::client);
  for (Entry& entry : entries) {
    const std::optional<Role> printer = only_side_that_prints(entry);
    if (printer || !is_mixed) {
      // Read as a client's, the server's copy of an activation would be a second request.
      entry.is_echo = !printer && entry.side == Role::server && lone_side == Role::client;
      entry.side = printer.value_or(lone_side);
    } else if (entry.kind != Kind::warning &&
               (entry.server_key || !client_owners.contains(entry.owner.id()))) {
      entry.side = Role::server;
    }
  }
}

// Before about 5.4, a server's key looks like a client's. It is one if the client never activated under it.
void settle_verdicts(std::vector<Entry>& entries) {
  std::map<std::uint16_t, const Entry*> latest;  // What the client last printed of each key.
  std::set<std::uint16_t> server_keys;
  for (Entry& entry : entries) {
    if (entry.side != Role::client || entry.is_echo || entry.key == 0) continue;
    const Entry*& previous = latest[entry.key];
    const bool is_verdict = entry.kind == Kind::confirmed || entry.kind == Kind::confirmed_too_late;
    const bool same_ability = previous != nullptr && previous->ability == entry.ability;
    entry.is_echo =
        is_verdict && same_ability && previous->kind != Kind::activated && previous->kind != entry.kind;
    if (entry.is_echo) continue;
    if (entry.kind == Kind::confirmed && (!same_ability || previous->server_key) && !entry.server_key) {
      entry.server_key = true;
      server_keys.insert(entry.key);
    }
    if (entry.kind == Kind::caught_up && server_keys.erase(entry.key) != 0) entry.server_key = true;
    if (entry.kind == Kind::activated || (is_verdict && (!entry.server_key || previous == nullptr)))
      previous = &entry;
  }
}

std::span<Entry> rest_of_frame(std::vector<Entry>& entries, std::size_t at) {
  std::size_t end = at + 1;
  while (end < entries.size() && end - at <= kLookAhead && entries[end].frame == entries[at].frame) ++end;
  return std::span(entries).subspan(at, end - at);
}

// `Activated` is printed when the ability's body returns, so a child's comes before its parent's.
void put_parents_first(std::vector<Entry>& entries) {
  const auto is_request = [](const Entry& entry) {
    return entry.kind == Kind::activated && entry.side == Role::client && has_client_key(entry);
  };
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const std::span<Entry> frame = rest_of_frame(entries, at);
    for (auto later = frame.begin() + 1; later != frame.end() && is_request(frame[0]); ++later) {
      const std::size_t keys_back = (frame[0].key + limits::kMaxKey - later->key) % limits::kMaxKey;
      if (is_request(*later) && keys_back != 0 && keys_back <= kLookAhead)
        std::rotate(frame.begin(), later, later + 1);
    }
  }
}

void join_ends(std::vector<Entry>& entries) {
  struct Running {
    Role side;
    std::uint16_t key;
    bool server_key;
  };
  std::map<Slot, std::deque<Running>> running;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (entries[at].kind == Kind::ended) {
      // An instant ability prints its end first: bring the activation that follows in front of it.
      const std::deque<Running>& others = running[slot_of(entries[at])];
      const std::span<Entry> frame = rest_of_frame(entries, at);
      const auto own = std::ranges::find_if(frame, [&](const Entry& later) {
        return later.kind == Kind::activated && slot_of(later) == slot_of(frame[0]);
      });
      if (own != frame.end() && std::ranges::find(others, own->side, &Running::side) == others.end()) {
        std::rotate(frame.begin(), own, own + 1);
        std::tie(frame[1].side, frame[1].key, frame[1].server_key) =
            std::tie(frame[0].side, frame[0].key, frame[0].server_key);
        frame[1].is_echo = frame[0].is_echo;
        ++at;
        continue;
      }
    }
    Entry& entry = entries[at];
    std::deque<Running>& slot = running[slot_of(entry)];
    if (entry.kind == Kind::activated || (entry.kind == Kind::confirmed && entry.server_key)) {
      if (slot.size() == kLookAhead) slot.pop_front();
      if (!entry.is_echo) slot.push_back({entry.side, entry.key, entry.server_key});
    } else if (entry.kind == Kind::ended && !slot.empty()) {
      std::tie(entry.side, entry.key, entry.server_key) =
          std::tie(slot[0].side, slot[0].key, slot[0].server_key);
      slot.pop_front();
    }
  }
}

}  // namespace

void arrange(std::vector<Entry>& entries, std::optional<Role> forced_side) {
  assign_sides(entries, forced_side);
  settle_verdicts(entries);
  join_ends(entries);
  put_parents_first(entries);
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.is_echo || entry.side != forced_side.value_or(entry.side);
  });
}

}  // namespace hindsight::replay::unreal
