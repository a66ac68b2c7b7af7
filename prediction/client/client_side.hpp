#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "prediction/abilities/side.hpp"
#include "prediction/keys/key_ledger.hpp"
#include "prediction/replication/fragments.hpp"
#include "prediction/replication/outbox.hpp"
#include "prediction/replication/replica.hpp"

namespace hindsight::prediction::detail {

// The client: its keys and requests are in client_side.cpp, its effects and actions in
// client_predictions.cpp, and what it hears in client_inbox.cpp.
class ClientSide final : public Side {
 public:
  ClientSide(Peer& owner, const Rulebook& rulebook, std::string_view name, Settings chosen);

  bool is_server() const override { return false; }
  Result<Key> activate(Actor& actor, AbilityId ability, Forwarding forwarding,
                       const GameEvent& event) override;
  Window send_value(const Running& running, Slot slot, SlotValue& value) override;
  Refusal dispel(Actor& actor, Dispel which, Site site) override;
  Result<Handle> begin_action(LiveAction action, Site site) override;

  Drop receive(const Packet& packet);
  void take_packets(std::vector<Packet>& packets);
  void disconnect();
  void reconnect();

  Window open_window(std::string_view command);
  Refusal bind(Key key, When when, std::function<void()> callback);
  Handle record_action(ActionId action, ActorId actor, Key key, Site site);

  KeyLedger keys;
  Outbox outbox;
  std::string mismatch;

 private:
  Refusal apply_checked(Actor& target, ActiveEffect&& effect, const Running* ends_with, Site site) override;
  void release(const Running& ended) override;
  void send_end(const Running& running, bool cancelled) override;
  void on_window_closed(Key key) override;
  void advance() override;

  Refusal check_usable(Key key);
  // The new key depends on the innermost window, and `call` is given both. A request's key is never that of a
  // running activation of the same ability.
  Result<Key> issue_key(Call& call);
  Result<Key> activate_predicted(Actor& actor, AbilityId ability, const GameEvent& event);

  Drop receive_message(const Message& message);
  Drop receive_call(const Call& call);
  Drop receive_verdict(const Call& call, Actor* actor);
  Drop receive_fragment(const Fragment& fragment);
  Drop receive_state(const StateUpdate& update);
  void start_server_initiated(Actor* actor, const Call& call, Key key);
  void roll_back(std::uint16_t number);

  EffectView view_;
  Replica replica_;
  Reassembly reassembly_;
  Receipt receipt_;
  bool connected_ = true;
  bool has_had_message_ = false;  // On this connection.
};

}  // namespace hindsight::prediction::detail
