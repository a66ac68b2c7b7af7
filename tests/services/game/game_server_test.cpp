#include "services/game/play/game_server.hpp"

#include <gtest/gtest.h>

#include "services/game/play/game_client.hpp"

namespace hindsight::game {
namespace {

class Lobby : public testing::Test {
 protected:
  // Why the server refused; empty if it did not.
  std::string join(const std::string& address, const std::string& name) {
    server.receive(address, to_datagram(GameMessage{Kind::join, name}).bytes);
    return read_message(server.take_outgoing().at(0).datagram.bytes)->text;
  }

  GameServer server{{.clients = 2, .seconds = 3}, nullptr};
};

TEST_F(Lobby, PlayBeginsWhenEveryClientHasJoined) {
  join("a", "alice");
  server.tick(100);
  EXPECT_FALSE(server.is_playing());
  join("b", "bob");
  server.tick(101);
  EXPECT_TRUE(server.is_playing());
  server.take_outgoing();
  EXPECT_EQ(join("c", "carol"), "the match is full");
}

TEST_F(Lobby, OnlyAPlayerWhoWasCutOffCanBeRejoined) {
  EXPECT_EQ(join("a", "alice"), "");
  EXPECT_EQ(join("b", "alice"), "that name is taken");
  join("c", "carol");
  server.tick(1);
  server.take_outgoing();
  server.lose("a");
  EXPECT_EQ(join("b", "alice"), "");
}

TEST_F(Lobby, ABadNameIsRefused) {
  for (const std::string& name : {std::string(), std::string(101, 'x'), std::string("\xff")}) {
    EXPECT_EQ(join("a", name), "a name must be 1 to 100 bytes of UTF-8");
  }
}

TEST_F(Lobby, OneWhoLeavesBeforeTheStartFreesTheSeat) {
  join("a", "alice");
  server.give_up_on("a");
  join("b", "bob");
  server.tick(1);
  EXPECT_FALSE(server.is_playing());
  EXPECT_EQ(join("c", "alice"), "");
  server.tick(2);
  EXPECT_TRUE(server.is_playing());
}

TEST_F(Lobby, AMatchThatEveryoneLeftEndsEarly) {
  join("a", "alice");
  join("b", "bob");
  server.tick(0);
  for (const char* address : {"a", "b"}) server.give_up_on(address);
  for (int frame = 1; frame <= 3; ++frame) server.tick(frame * kFrameSeconds);
  EXPECT_TRUE(server.is_over());
  EXPECT_FALSE(server.result().settled) << "nobody was left to compare with";
}

TEST_F(Lobby, AClientThatNeverFallsIdleCannotHoldTheMatchOpen) {
  join("a", "alice");
  join("b", "bob");
  for (int second = 0; second < 20; ++second) server.tick(second);
  EXPECT_TRUE(server.is_over());
  EXPECT_FALSE(server.result().settled);
}

TEST_F(Lobby, OneClientsDamagedMessagesDoNotSpoilAnothersMatch) {
  GameClient honest({.name = "alice"}, nullptr);
  GameClient vandal({.name = "bob", .seed = 2}, nullptr);
  server.receive("bob", vandal.take_outgoing().at(0).bytes);
  test_kit::Random random(1);
  int senseless = 0;
  for (int frame = 1; !honest.is_over(); ++frame) {
    const double now = frame * kFrameSeconds;
    server.tick(now);
    for (GameClient* client : {&honest, &vandal}) client->tick(now);
    for (const Datagram& datagram : honest.take_outgoing())
      EXPECT_TRUE(server.receive("alice", datagram.bytes));
    for (const Datagram& datagram : vandal.take_outgoing()) {
      for (int copy = 0; copy < 50; ++copy) {
        std::string bytes = datagram.bytes;
        bytes[random.below(bytes.size())] = static_cast<char>(random.below(256));
        senseless += server.receive("bob", bytes) ? 0 : 1;
      }
    }
    if (now > 2) server.give_up_on("bob");
    for (const Addressed& out : server.take_outgoing())
      (out.address == "alice" ? honest : vandal).receive(out.datagram.bytes);
  }
  EXPECT_GT(senseless, 0);
  EXPECT_EQ(honest.result().agreed, true);
}

}  // namespace
}  // namespace hindsight::game
