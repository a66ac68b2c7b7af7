#include <gmock/gmock.h>
#include <zmq_addon.hpp>

#include <filesystem>

#include "services/net/connect/curve.hpp"
#include "services/subscriber/feed_protocol.hpp"
#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

class PlainFeed : public testing::Test {
 protected:
  // Subscriptions arrive in order, so a heartbeat shows that the prefix before it is in force.
  void subscribe(const std::string& prefix) {
    socket.set(zmq::sockopt::rcvtimeo, 60'000);
    socket.set(zmq::sockopt::linger, 0);
    socket.connect(recorder.read_address("feed on "));
    socket.set(zmq::sockopt::subscribe, prefix);
    socket.set(zmq::sockopt::subscribe, "json/heartbeat/");
    while (receive().first != "json/heartbeat/") {
    }
  }

  std::pair<std::string, std::string> receive() {
    const zmq::multipart_t frames(socket);
    if (frames.size() != 2) throw std::runtime_error("nothing came");
    return {frames.peekstr(0), frames.peekstr(1)};
  }

  std::pair<std::string, std::string> receive_news() {
    for (;;) {
      if (auto message = receive(); !message.first.ends_with("heartbeat/")) return message;
    }
  }

  LiveRecorder recorder{{"--feed", "tcp://127.0.0.1:*"}};
  zmq::context_t context;
  zmq::socket_t socket{context, zmq::socket_type::sub};
};

TEST_F(PlainFeed, APrefixMatchesOneWholeName) {
  subscribe("events/m1/");
  const SealedBatch wanted = notes("m1", "a/%b", 1, 3);
  recorder.send({notes("m10", "a", 1, 1), notes("m1/x", "a", 1, 1), wanted});
  const auto [topic, body] = receive_news();
  EXPECT_EQ(topic, "events/m1/a%2F%25b/");
  const feed::WireMessage framed = feed::decode_message(body);
  EXPECT_EQ(framed.message.position, 2);
  EXPECT_EQ(framed.batch, wanted.bytes);
}

TEST_F(PlainFeed, GivesEventsAndThenTheirFindingAsJson) {
  subscribe("json/");
  recorder.publish(sample_trace("missing-rollback"), "m");
  EXPECT_THAT(
      receive_news(),
      testing::Pair("json/events/m/alice/",
                    testing::StartsWith(R"({"kind":"events","position":0,"match":"m","source":"alice",)"
                                        R"("first_seq":1,"last_seq":9,"previous_seq":0,"events":[{)")));
  EXPECT_THAT(receive_news(),
              testing::Pair("json/findings/m/alice/", testing::HasSubstr(R"("rule":"missing-rollback")")));
}

TEST_F(PlainFeed, AnIdleHeartbeatCarriesTheNewestPosition) {
  subscribe("events/other/");
  recorder.send(note_batches("m", "a", 1, 3, 1));
  EXPECT_TRUE(eventually([&] {
    return receive().second.starts_with(R"({"kind":"heartbeat","position":2,"end":{"position":3,)");
  }));
}

TEST(GuardedPlainFeed, ServesAKeyOnlyWhileItMayReadEverything) {
  const TemporaryDirectory scratch;
  const curve::KeyPair server = curve::generate_key_pair();
  const curve::KeyPair staff = curve::generate_key_pair();
  const curve::KeyPair leaver = curve::generate_key_pair();
  const auto allow = [&](const std::string& leavers_matches) {
    write_file(scratch / "next", fmt::format("staff {} subscribe * *\nleaver {} subscribe {} *\n",
                                             staff.public_key, leaver.public_key, leavers_matches));
    std::filesystem::rename(scratch / "next", scratch / "allow");
    return scratch / "allow";
  };
  LiveRecorder recorder({"--key", write_file(scratch / "key", server.secret_key), "--allow", allow("*"),
                         "--feed", "tcp://127.0.0.1:*"});
  const std::string endpoint = recorder.read_address("feed on ");
  zmq::context_t context;
  const auto connect = [&](const curve::KeyPair& own, const char* monitor) {
    zmq::socket_t socket(context, zmq::socket_type::sub);
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::rcvtimeo, 60'000);
    socket.set(zmq::sockopt::subscribe, "heartbeat/");
    EXPECT_TRUE((curve::ClientKeys{server.public_key, own}.apply_to(socket.handle())));
    if (monitor != nullptr) zmq_socket_monitor(socket.handle(), monitor, ZMQ_EVENT_HANDSHAKE_FAILED_AUTH);
    socket.connect(endpoint);
    return socket;
  };
  zmq::socket_t leaving = connect(leaver, "inproc://refusals");
  zmq::socket_t refusals(context, zmq::socket_type::pair);
  refusals.set(zmq::sockopt::rcvtimeo, 60'000);
  refusals.connect("inproc://refusals");
  EXPECT_EQ(zmq::multipart_t(leaving).size(), 2);

  allow("open*");
  EXPECT_EQ(zmq::multipart_t(refusals).size(), 2);
  zmq_socket_monitor(leaving.handle(), nullptr, 0);
  zmq::socket_t staying = connect(staff, nullptr);
  EXPECT_EQ(zmq::multipart_t(staying).size(), 2);
}

}  // namespace
}  // namespace hindsight::test
