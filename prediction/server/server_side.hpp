#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "prediction/abilities/checks.hpp"
#include "prediction/abilities/side.hpp"
#include "prediction/replication/outbox.hpp"
#include "prediction/replication/replicator.hpp"

namespace hindsight::prediction::detail {

// What the server knows of one client. All but the id and name start afresh when it reconnects.
struct Connection {
  ClientId id = ClientId::none;
  std::string name{};
  bool connected = false;
  // A client's keys arrive in the order of their issue, so one that is not newer than this is a replay.
  std::uint16_t newest_key = 0;
  std::bitset<kLastKey + 1> rejected_keys{};
  double allowance = 0;  // How many more calls it may make, as of `allowance_at`.
  double allowance_at = 0;
  Outbox outbox{};
  Replicator replicator{};
};

// The server: what it does of its own accord is in server_side.cpp, and for clients in server_inbox.cpp.
class ServerSide final : public Side {
 public:
  ServerSide(Peer& owner, const Rulebook& rulebook, const Settings& chosen);

  bool is_server() const override { return true; }
  Result<Key> activate(Actor& actor, AbilityId ability, Forwarding forwarding) override;
  Window send_value(const Running& running, Slot slot, SlotValue& value) override;
  Window adopt(Key key) override;

  ClientId connect(std::string_view name);
  void disconnect(ClientId client);
  // Returns null unless the client is connected.
  Connection* find_connection(ClientId client);
  Drop receive(ClientId from, const Packet& packet);

  ActorId spawn(std::string_view name, ClientId owner);
  void despawn_everywhere(Actor& actor);
  // Does nothing if the actor has no client, or that client is disconnected.
  void tell_owner(const Actor& actor, Call call);

 private:
  Result<Handle> apply_checked(Actor& target, ActiveEffect effect, Site site) override;
  void send_end(const Running& running, bool cancelled) override;
  void on_window_closed(Key key) override;
  void advance() override;

  Key start_with_server_key(Actor& actor, AbilityId ability);
  void run_periods(Actor& actor);

  bool spend_allowance(Connection& from, std::size_t calls) const;
  Drop receive_call(Connection& from, const Call& call);
  void receive_request(Connection& from, const Call& call, Key key, bool orphaned);
  Check check_request(const Connection& from, const Call& call, Key key, bool orphaned);
  Drop receive_data(const Connection& from, const Call& call, Key key);
  Running* find_shared_activation(const Connection& from, const Call& call);

  std::deque<Connection> connections_;
  std::uint32_t spawned_ = 0;
  std::uint64_t effects_applied_ = 0;
  std::uint16_t newest_server_key_ = 0;
};

}  // namespace hindsight::prediction::detail
