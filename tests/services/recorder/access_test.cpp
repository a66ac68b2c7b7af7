#include <filesystem>

#include "services/net/listen/endpoint.hpp"
#include "storage/log/log_reader.hpp"
#include "tests/services/recorder/harness.hpp"

namespace hindsight::test {
namespace {

using net::AllowList;
using testing::HasSubstr;

class Access : public RecorderTest {
 protected:
  Access() {
    options.access = {write_file(scratch / "recorder.key", server.secret_key), scratch / "allow"};
    allow("alice " + alice.public_key + " publish cup-* alice\n");
  }

  void allow(const std::string& lines) {
    std::filesystem::rename(write_file(scratch / "next", lines), scratch / "allow");
  }

  curve::KeyPair server = curve::generate_key_pair();
  curve::KeyPair alice = curve::generate_key_pair();
  curve::KeyPair bob = curve::generate_key_pair();
};

TEST_F(Access, AKeyWritesOnlyItsOwnSourcesAndIsNamedInTheEnvelope) {
  start();
  RawPeer peer(options.endpoint, {server.public_key, alice});
  EXPECT_EQ(peer.offer(notes("cup-1", "alice~3f9c", 1, 1)), "ok");
  EXPECT_THAT(peer.offer(notes("cup-1", "server~3f9c", 1, 1)), HasSubstr("forbidden"));
  EXPECT_THAT(peer.offer(notes("cup-1", "alice2", 1, 1)), HasSubstr("forbidden"));
  EXPECT_THAT(peer.offer(notes("league-1", "alice", 1, 1)), HasSubstr("forbidden"));
  const storage::LogReader reader(log);
  EXPECT_EQ(reader.view().size(), 1);
  EXPECT_EQ(stored_envelope(log, 0).receipt.sender, "alice");
}

TEST_F(Access, AnUnlistedKeyOrNoKeyCannotConnect) {
  start();
  RawPeer stranger(options.endpoint, {server.public_key, bob});
  EXPECT_THAT(stranger.connection().problem(), HasSubstr("not on the allow-list"));
  EXPECT_EQ(stranger.offer(notes("cup-1", "alice", 1, 1)), "not connected");
  EXPECT_EQ(RawPeer(options.endpoint).offer(notes("cup-1", "alice", 1, 1)), "not connected");
}

TEST_F(Access, AChangedListHoldsAtOnceForConnectionsThatAreOpen) {
  start();
  RawPeer peer(options.endpoint, {server.public_key, alice});
  EXPECT_EQ(peer.offer(notes("cup-1", "alice", 1, 1)), "ok");
  allow("# Alice may now only read.\r\nalice " + alice.public_key + " subscribe * *\r\nbob " +
        bob.public_key + " publish * *");
  EXPECT_TRUE(eventually([&] { return peer.offer(notes("cup-1", "alice", 1, 1)).starts_with("forbidden"); }));
  EXPECT_EQ(RawPeer(options.endpoint, {server.public_key, bob}).offer(notes("m", "bob", 1, 1)), "ok");
}

TEST_F(Access, ASecretKeyThatOthersCanReadIsRefusedAndNotQuoted) {
  std::filesystem::permissions(scratch / "recorder.key", std::filesystem::perms::group_read,
                               std::filesystem::perm_options::add);
  EXPECT_THAT(error_of([this] { start(); }),
              testing::AllOf(HasSubstr("chmod 600"), testing::Not(HasSubstr(server.secret_key))));
}

TEST_F(Access, ABadLineOfTheListIsNamed) {
  EXPECT_THAT(error_of([] { net::AllowList::parse("\n# keys\nalice short publish * *", "list"); }),
              HasSubstr("list:3: the second word"));
  EXPECT_THAT(error_of([this] { net::AllowList::parse("a " + bob.public_key + " write * *", "list"); }),
              HasSubstr("\"write\""));
  EXPECT_THAT(error_of([this] { net::AllowList::parse("a " + bob.public_key + " publish *", "list"); }),
              HasSubstr("five words"));
}

TEST_F(Access, TheListMayHaveAnyLineEnds) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string list = fmt::format("# keys{0}a {1} publish * *{0}{0}b {2} publish * *{0}", end,
                                         alice.public_key, bob.public_key);
    EXPECT_EQ(AllowList::parse(list, "list").size(), 2);
    EXPECT_THAT(error_of([&] { AllowList::parse(list + "stray", "list"); }), HasSubstr("list:5: "));
  }
}

TEST_F(RecorderTest, WillNotListenBeyondLoopbackWithNoKeys) {
  options.endpoint = "tcp://0.0.0.0:*";
  EXPECT_THAT(error_of([this] { start(); }), HasSubstr("--insecure"));
  for (const char* open :
       {"tcp://*:1", "tcp://[::]:1", "tcp://127.0.0.1.example.com:1", "ws://127.0.0.1:1"}) {
    EXPECT_FALSE(is_loopback(open)) << open;
  }
}

TEST(Pattern, AStarStandsForAnyRunAndNothingElseIsSpecial) {
  for (const char* pattern : {"*", "m1", "m*", "*1", "m*1*"})
    EXPECT_TRUE(net::matches_pattern(pattern, "m1")) << pattern;
  for (const char* pattern : {"m", "m?", "m1*1", "*m", "m10"})
    EXPECT_FALSE(net::matches_pattern(pattern, "m1")) << pattern;
}

}  // namespace
}  // namespace hindsight::test
