#include "replay/input/unreal/sides.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace hindsight::replay::unreal {
namespace {

// Who has a client in a play that the editor printed for both sides.
class ClientOwners {
 public:
  void add(const AbilityLine& line) {
    owners_.insert(line.owner.id());
    handles_.emplace(line.owner.id(), line.handle.id());
  }

  void add_pair(const AbilityLine& on_client, const AbilityLine& on_server) {
    add(on_client);
    if (on_client.owner == on_server.owner) return;
    renamed_.insert(on_client.owner.id());
    renamed_.insert(on_server.owner.id());
  }

  // Each world numbers its own actors. Where the sides disagree on a name, it may also belong to another
  // actor on the server, such as the host's. A handle is the same on both sides, and tells them apart.
  bool printed(const AbilityLine& line) const {
    return renamed_.contains(line.owner.id()) ? handles_.contains({line.owner.id(), line.handle.id()})
                                              : owners_.contains(line.owner.id());
  }

 private:
  std::set<std::uint32_t> owners_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> handles_;
  std::set<std::uint32_t> renamed_;
};

// Finds the activations that were printed twice, and marks the first as the client's and the second as the
// server's. Returns whether there were any.
bool pair_activations(std::vector<AbilityLine>& lines, SidesSeen seen, ClientOwners& owners) {
  bool has_pairs = false;
  std::map<std::pair<std::uint32_t, std::uint16_t>, std::size_t> unpaired;  // By ability and key.
  for (std::size_t at = 0; at < lines.size(); ++at) {
    AbilityLine& line = lines[at];
    const auto found = unpaired.find({line.ability.id(), line.key});
    AbilityLine* first =
        found != unpaired.end() && at - found->second <= kLinesPerLap ? &lines[found->second] : nullptr;
    if (line.kind == Kind::confirmed) owners.add(line);
    if (line.kind == Kind::rejected && first != nullptr) owners.add(*first);
    if (line.kind == Kind::confirmed || line.kind == Kind::rejected)
      unpaired.erase({line.ability.id(), line.key});
    if (line.kind != Kind::activated || !line.has_client_key()) continue;

    // Twice within one frame is more likely one side's doing, unless the log shows a server or has no frames.
    const std::uint64_t frame = line.place.moment.frame;
    if (first != nullptr && (first->handle == line.handle || first->owner == line.owner) &&
        (seen.server || frame == 0 || frame != first->place.moment.frame)) {
      first->only_side = Role::client;
      line.only_side = Role::server;
      owners.add_pair(*first, line);
      unpaired.erase(found);
      has_pairs = true;
    } else {
      unpaired[{line.ability.id(), line.key}] = at;
    }
  }
  return has_pairs;
}

void assign_in_mixed_play(AbilityLine& line, const ClientOwners& owners) {
  if (line.kind == Kind::warning) return;  // It keeps its likely side.
  line.side = !line.server_key && owners.printed(line) ? Role::client : Role::server;
  // It is a listen server's own player, or a client that never heard from the server.
  line.side_is_guess = line.side == Role::server && line.has_client_key();
}

}  // namespace

void assign_sides(Play& play, SidesSeen seen, std::optional<Role> forced) {
  std::vector<AbilityLine>& lines = play.lines;
  ClientOwners owners;
  // On a server alone, the same activation twice comes from two clients.
  const bool may_have_client = seen.client || (!seen.server && forced != Role::server);
  const bool has_pairs = may_have_client && pair_activations(lines, seen, owners);
  const bool is_mixed = has_pairs || (seen.client && seen.server);
  const bool only_server_keys = std::ranges::none_of(lines, &AbilityLine::has_client_key) &&
                                std::ranges::any_of(lines, &AbilityLine::server_key);
  for (AbilityLine& line : lines) {
    if (line.only_side || forced) {
      line.side = line.only_side ? *line.only_side : *forced;
    } else if (is_mixed) {
      assign_in_mixed_play(line, owners);
    } else if (seen.server) {
      line.side = Role::server;
    } else if (seen.client) {
      line.side = Role::client;
      // A game that was a client in one play may run alone in the next, and then asks nobody.
      line.side_is_guess = !play.has_client && line.has_client_key();
    } else {
      if (line.kind != Kind::warning) line.side = only_server_keys ? Role::server : Role::client;
      line.side_is_guess = true;
    }
  }
}

}  // namespace hindsight::replay::unreal
