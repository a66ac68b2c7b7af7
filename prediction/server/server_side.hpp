#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/side.hpp"
#include "prediction/replication/outbox.hpp"
#include "prediction/replication/replicator.hpp"

namespace hindsight::prediction::detail {

// A well-formed call that waits for its time, or behind one that does.
struct HeldCall {
  Call call{};
  Key key{};
  double arrived_at = 0;
  double free_at = 0;  // When what it waits for should end, as last seen. Never, if it only waits its turn.
};

// The key of a value that came before the server's task. It is acknowledged once the value has been used.
struct DeferredKey {
  std::uint16_t number = 0;
  ActivationName activation{};
  Slot slot = Slot::target;
  double until = 0;
};

// What the server knows of one client. All but the id and name start afresh when it reconnects.
struct Connection {
  ClientId id = ClientId::none;
  std::string name{};
  bool connected = false;
  std::string mismatch{};
  // A client's keys arrive in the order of their issue, so one that is not newer than this is a replay.
  std::uint16_t newest_key = 0;
  std::uint16_t handled_key = 0;  // The newest whose call is not held.
  std::bitset<kLastKey + 1> rejected_keys{};
  double allowance = 0;  // How many more calls it may make, as of `allowance_at`.
  double allowance_at = 0;
  std::deque<HeldCall> held{};
  std::vector<DeferredKey> deferred{};
  Outbox outbox{};
  Replicator replicator{};
};

// Returns the call that tells an actor's owner of an ability and its level.
inline Call granting(const Grant& grant) {
  return {.kind = CallKind::granted,
          .ability = grant.ability,
          .count = static_cast<std::uint32_t>(grant.level - 1)};
}

// The server. server_side.cpp has its connections, actors and activations, and server_effects.cpp its effects
// and actions. What it does for clients is in server_inbox.cpp, and when it does it in server_pacing.cpp.
class ServerSide final : public Side {
 public:
  ServerSide(Peer& owner, const Rulebook& rulebook, const Settings& chosen);

  bool is_server() const override { return true; }
  Result<Key> activate(Actor& actor, AbilityId ability, Forwarding forwarding,
                       const GameEvent& event) override;
  Window send_value(const Running& running, Slot slot, SlotValue& value) override;
  Window adopt(Key key) override;
  Refusal dispel(Actor& actor, Dispel which, Site site) override;
  Result<Handle> begin_action(LiveAction action, Site site) override;

  ClientId connect(std::string_view name);
  void disconnect(ClientId client);
  // Returns null unless the client is connected.
  Connection* find_connection(ClientId client);
  std::string_view mismatch(ClientId client) const;
  Drop receive(ClientId from, const Packet& packet);
  void take_packets(ClientId to, std::vector<Packet>& packets);

  ActorId spawn(std::string_view name, ClientId owner);
  void despawn_everywhere(Actor& actor);
  // Does nothing if the actor has no client, or that client is disconnected.
  void tell_owner(const Actor& actor, Call&& call);
  // Follows every change of an actor, so that it is replicated.
  void raise_version(Actor& actor);

 private:
  Refusal apply_checked(Actor& target, ActiveEffect&& effect, const Running* ends_with, Site site) override;
  void release(const Running& ended) override;
  void send_end(const Running& running, bool cancelled) override;
  void on_window_closed(Key key) override;
  void advance() override;
  void after_tasks() override;
  void before_change_hooks(Actor& actor) override;

  void introduce(Connection& to, Actor& actor) const;
  void update_visibility(Connection& to);
  Key start_with_server_key(Actor& actor, AbilityId ability, const GameEvent& event);
  void add_stack(Actor& target, ActiveEffect&& effect, Site site);
  void execute(Actor& target, const ActiveEffect& effect, Site site);
  void run_periods(Actor& actor);

  bool spend_allowance(Connection& from, std::size_t calls) const;
  bool accepts_rulebook(Connection& from, const Digest& other);
  Drop receive_call(Connection& from, const Call& call);
  void handle_call(Connection& from, const Call& call, Key key);
  void receive_request(Connection& from, const Call& call, Key key, bool orphaned);
  Check check_request(const Connection& from, const Call& call, Key key, bool orphaned);
  void receive_data(Connection& from, const Call& call, Key key);
  Running* find_shared_activation(const Connection& from, const Call& call);

  void handle_or_hold(Connection& from, const Call& call, Key key);
  // These return the time that a call has to wait for, or nothing if waiting is of no use.
  std::optional<double> time_to_wait_for(const Connection& from, const Call& call, Key key,
                                         double arrived_at);
  std::optional<double> time_for_request(const Connection& from, const Call& call, double latest);
  std::optional<double> time_for_data(const Connection& from, const Call& call, double latest);
  void handle_held_calls(Connection& from);
  void receive_end(Running& running, const Call& call);
  void defer_if_early(Connection& from, const Running& running, Slot slot, Key key) const;
  bool is_unused(const DeferredKey& key);
  void acknowledge_used_keys(Connection& from);

  std::vector<std::unique_ptr<Connection>> connections_;
  std::uint32_t spawned_ = 0;
  std::uint64_t effects_applied_ = 0;
  std::uint16_t newest_server_key_ = 0;
  std::vector<Activity> activities_;  // These two are reused, to save allocations.
  std::vector<Change> changes_;
};

}  // namespace hindsight::prediction::detail
