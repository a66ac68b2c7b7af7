#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include <hindsight/prediction/peer.hpp>

namespace hindsight::prediction {

namespace detail {
class ClientSide;
}

// While it lives, a request, its target data and its end go out as one message. The message leaves when the
// batch does, or just before any other, so order holds.
class [[nodiscard]] Batch {
 public:
  explicit Batch(Client& client);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

 private:
  detail::ClientSide& side_;
};

// The predicting side. It learns its actors and their abilities from the server.
class Client final : public Peer {
 public:
  // It starts out connected. `name` is its source's name, and the one to give Server::connect.
  Client(const Rulebook& rules, std::string_view name, Settings settings = {});

  Drop receive(const Packet& packet);
  // Replaces what `packets` holds with what is to be sent, in order. Call it once a frame.
  void take_packets(std::vector<Packet>& packets);
  // Sweeps every waiting key as rejected, and forgets all actors.
  void disconnect();
  // Follows disconnect(). The server sends everything again, as to a client that joins late.
  void reconnect();
  // After Drop::other_rulebook, what differs, as a sentence. Otherwise empty.
  std::string_view mismatch() const;

  // Issues a key, dependent on the one in scope. The server acknowledges it, and first hands a command that
  // is not empty to Hooks::on_command.
  Window open_window(std::string_view command = {});
  // Nothing more may be predicted under the key.
  void mark_stale(Key key);
  // Keys that still lack their verdict, or are neither rejected nor caught up.
  std::size_t pending_keys() const;

  // Each callback runs at most once; those that are due together run newest first. A key that is already
  // resolved is refused as stale.
  Refusal on_rejected(Key key, std::function<void()> callback);
  Refusal on_caught_up(Key key, std::function<void()> callback);
  Refusal on_resolved(Key key, std::function<void()> callback);

  // For an action that the game undoes by itself. These check nothing: they record it, so that replay can.
  Handle record_action(ActionId action, ActorId actor, Key key, Site site = Site::here());
  void record_action_end(Handle action, ActionEnd cause);

 private:
  friend class Batch;

  detail::ClientSide& side() const;
};

}  // namespace hindsight::prediction
