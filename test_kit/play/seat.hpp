#pragma once

#include <string>
#include <vector>

#include <hindsight/test_kit/match.hpp>

#include "test_kit/network/connection.hpp"

namespace hindsight::test_kit {

// A client, and the carrying of its packets to and from the server, which must outlive it. The time is the
// server's.
class Seat final : public Player {
 public:
  // Connects to the server.
  Seat(prediction::Server& server, std::size_t index, const prediction::Settings& settings,
       const Network& network, const PlayerSeeds& seeds);

  // A frame is these three in turn, after the server's tick.
  void begin_frame(bool is_playing);
  void send_to_server();
  void send_to_client();
  // Hands the client what has arrived. begin_frame() does this too.
  void deliver_to_client();

  // Ends any outage with the next frame.
  void end_outage();
  void heal() { connection_.heal(); }
  // Whether the client has all of the server's state, and nothing is on its way.
  bool is_level() const;
  // A sentence on the packets that either side dropped. Empty if there were none.
  std::string drops() const;

  std::size_t index() const override { return index_; }
  const std::string& name() const override { return name_; }
  prediction::ClientId id() const override { return id_; }
  prediction::Client& client() override { return client_; }
  prediction::ActorId actor() const override;
  Random& random() override { return random_; }
  const Traffic& to_server() const override { return to_server_; }
  const Traffic& from_server() const override { return from_server_; }
  bool is_connected() const override { return connection_.is_connected(); }
  void disconnect(double seconds) override;

 private:
  void note(prediction::Drop drop, bool by_server);

  prediction::Server& server_;
  std::size_t index_;
  std::string name_;
  prediction::Client client_;
  prediction::ClientId id_;
  Random random_;
  Connection connection_;
  Traffic to_server_;
  Traffic from_server_;
  std::vector<prediction::Packet> packets_;
  std::uint64_t drops_ = 0;
  std::string first_drop_;
};

}  // namespace hindsight::test_kit
