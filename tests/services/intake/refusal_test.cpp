#include <httplib.h>

#include <csignal>

#include "services/net/listen/refusal_log.hpp"
#include "tests/services/intake/guarded_recorder.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(RefusalLog, NamesEachSenderOnceAMinuteAndSumsUpTheRest) {
  std::vector<std::string> lines;
  net::RefusalLog log([&lines](const std::string& line) { lines.push_back(line); });
  const auto now = net::RefusalLog::Clock::now();
  for (int repeat = 0; repeat < 1000; ++repeat) log.add("alice", "forbidden", "no\nway", now);
  log.add("bob", "forbidden", "no", now + 59s);
  EXPECT_THAT(lines,
              testing::ElementsAre("refused alice (forbidden): no\\x0away", "refused bob (forbidden): no"));
  for (int stranger = 0; stranger < 1000; ++stranger)
    log.add(std::to_string(stranger), "unlisted", "no", now);
  EXPECT_EQ(lines.size(), net::RefusalLog::kMostNamed);
  lines.clear();
  log.tick(now + 60s);
  EXPECT_THAT(lines, testing::ElementsAre("refused alice (forbidden) 999 more times",
                                          "refused other senders 982 times"));
}

using Refusals = GuardedRecorder;

TEST_F(Refusals, AreLoggedAndCountedByNameBesideConnections) {
  allow("alice " + alice.public_key + " publish cup-* alice\n");
  RecorderProcess recorder(log, {"--key", options.access.secret_key_file, "--allow", scratch / "allow",
                                 "--metrics", "127.0.0.1:*"});
  httplib::Client metrics(recorder.process()->read_line()->substr(std::string_view("metrics on ").size()));
  const auto shows = [&metrics](const std::string& line) {
    return eventually([&] {
      return metrics.Get("/metrics")->body.find("\nhindsight_" + line + '\n') != std::string::npos;
    });
  };
  {
    RawPeer peer(recorder.endpoint(), {server.public_key, alice});
    for (int repeat = 0; repeat < 50; ++repeat) peer.offer(notes("league", "alice", 1, 1));
    EXPECT_TRUE(shows(R"(connections{protocol="zeromq"} 1)"));
    const RawPeer stranger(recorder.endpoint(), {server.public_key, bob});
  }
  EXPECT_TRUE(shows(R"(sender_refusals_total{kind="forbidden",sender="alice"} 50)"));
  EXPECT_TRUE(shows(R"x(sender_refusals_total{kind="unlisted",sender="(unknown)"} 1)x"));
  EXPECT_TRUE(shows(R"(connections{protocol="zeromq"} 0)"));
  EXPECT_TRUE(shows(R"(connections_total{protocol="zeromq"} 2)"));
  recorder.stop(SIGTERM);
  const std::string told = recorder.process().err();
  EXPECT_THAT(told, HasSubstr(R"(gives "alice" a plain "publish")"));
  EXPECT_THAT(
      told,
      HasSubstr(R"(refused "alice" (forbidden): this key may not publish as "alice" in match "league")"));
  EXPECT_THAT(told, HasSubstr(R"(refused "alice" (forbidden) 49 more times)"));
  EXPECT_THAT(told, HasSubstr("refused the key " + bob.public_key + " at 127.0.0.1 (unlisted)"));
  EXPECT_LT(std::ranges::count(told, '\n'), 8);
}

}  // namespace
}  // namespace hindsight::test
