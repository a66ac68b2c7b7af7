// The server and its clients in real time, on real sockets.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "base/error/error.hpp"
#include "services/game/processes/client_process.hpp"
#include "services/game/processes/server_process.hpp"

namespace hindsight::game {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Sockets : public testing::Test {
 protected:
  void TearDown() override { stop_server = true; }

  void start_server(int clients, double seconds) {
    served = std::async(std::launch::async, [this, clients, seconds] {
      GameServer server({.clients = clients, .seconds = seconds}, nullptr);
      return serve(socket, server, "the match", [this] { return stop_server.load(); });
    });
  }

  // `should_stop` sees the client in every frame.
  ClientResult play(const std::string& name,
                    const std::function<bool(const ClientResult&)>& should_stop = {}) {
    GameClient client({.name = name}, nullptr);
    ClientProcess process(endpoint, [&] { return should_stop && should_stop(client.result()); });
    EXPECT_EQ(process.ask_for_match(), "the match");
    process.play(client, {.latency = 0.02, .loss = 0.1}, 1);
    return client.result();
  }

  GameSocket socket = GameSocket::listen("tcp://127.0.0.1:*");
  std::string endpoint = socket.endpoint();
  std::atomic<bool> stop_server = false;
  std::future<MatchResult> served;
};

TEST_F(Sockets, TwoClientsPlayAndAgreeWhileAStrangerSendsNonsense) {
  start_server(2, 1);
  GameSocket stranger = GameSocket::connect(endpoint);
  for (const char* bytes : {"", "x", "not a message of the game"}) stranger.send(bytes);
  auto bob = std::async(std::launch::async, [this] { return play("bob"); });
  for (const ClientResult& result : {play("alice"), bob.get()}) {
    EXPECT_GT(result.confirmed, 0U);
    EXPECT_EQ(result.agreed, true);
  }
  EXPECT_TRUE(served.get().agreed);
}

TEST_F(Sockets, AServerThatIsStoppedTellsItsClients) {
  start_server(1, 1000);
  const ClientResult result = play("alice", [this](const ClientResult& so_far) {
    stop_server = stop_server || so_far.confirmed > 0;
    return false;
  });
  EXPECT_EQ(result.dismissal, "the server was stopped");
}

TEST_F(Sockets, TheMatchEndsWhenItsLastClientIsStopped) {
  start_server(1, 1000);
  play("alice", [](const ClientResult& so_far) { return so_far.confirmed > 0; });
  EXPECT_FALSE(served.get().settled);
}

TEST_F(Sockets, ABusyPortOrAMalformedEndpointIsAnError) {
  EXPECT_THAT([&] { GameSocket::listen(endpoint); }, ThrowsMessage<Error>(HasSubstr("already in use")));
  EXPECT_THAT([] { GameSocket::connect("no scheme"); }, ThrowsMessage<Error>(HasSubstr("looks like tcp://")));
}

TEST_F(Sockets, AServerThatNeverAnswersIsAnError) {
  ClientProcess process(endpoint, [] { return false; });
  EXPECT_THAT([&] { process.ask_for_match(); }, ThrowsMessage<Error>(HasSubstr("no game server answered")));
}

}  // namespace
}  // namespace hindsight::game
