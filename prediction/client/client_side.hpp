#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "prediction/abilities/side.hpp"
#include "prediction/keys/key_ledger.hpp"
#include "prediction/replication/outbox.hpp"
#include "prediction/replication/replica.hpp"

namespace hindsight::prediction::detail {

// The client: what it does ahead of the server is in client_side.cpp, and what it hears in client_inbox.cpp.
class ClientSide final : public Side {
 public:
  ClientSide(Peer& owner, const Rulebook& rulebook, std::string_view name, Settings chosen);

  bool is_server() const override { return false; }
  Result<Key> activate(Actor& actor, AbilityId ability, Forwarding forwarding) override;
  Window send_value(const Running& running, Slot slot, SlotValue& value) override;

  Drop receive(const Packet& packet);
  void take_packets(std::vector<Packet>& packets);
  void disconnect();
  void reconnect() { connected_ = true; }

  Window open_window(std::string_view command);
  Refusal bind(Key key, When when, std::function<void()> callback);
  Result<Handle> predict(ActionId action, ActorId actor, std::function<void()> undo, Site site);
  Handle record_action(ActionId action, ActorId actor, Key key, Site site);
  // Returns whether the action was still going.
  bool end_action(Handle action, ActionEnd cause);

  KeyLedger keys;
  Outbox outbox;

 private:
  struct LiveAction {
    Handle handle;
    double finishes_at;
  };

  Result<Handle> apply_checked(Actor& target, ActiveEffect effect, Site site) override;
  void send_end(const Running& running, bool cancelled) override;
  void on_window_closed(Key key) override;
  void advance() override;

  Refusal check_usable(Key key);
  // The new key depends on the innermost window, and `call` is given both. A request's key is never that of a
  // running activation of the same ability.
  Result<Key> issue_key(Call& call);
  Result<Key> activate_predicted(Actor& actor, AbilityId ability);

  Drop receive_call(const Call& call);
  Drop receive_verdict(const Call& call, Actor* actor);
  Drop receive_state(const StateUpdate& update);
  void start_server_initiated(Actor* actor, AbilityId ability, Key key);
  void roll_back(std::uint16_t number);

  Replica replica_;
  Receipt receipt_;
  std::vector<LiveAction> actions_;
  bool connected_ = true;
};

}  // namespace hindsight::prediction::detail
