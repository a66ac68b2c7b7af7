#include "replay/input/import.hpp"
#include "replay/input/recording.hpp"
#include "services/net/listen/endpoint.hpp"
#include "tests/services/intake/guarded_recorder.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using net::AllowList;
using testing::HasSubstr;

using Access = GuardedRecorder;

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

TEST_F(Access, AFreshGrantOrKeyLosesNoFirstBatch) {
  start();
  RawPeer peer(options.endpoint, {server.public_key, alice});
  for (int round = 0; round < 20; ++round) {
    const std::string match = fmt::format("league-{}", round);
    const curve::KeyPair newcomer = curve::generate_key_pair();
    allow(fmt::format("alice {} publish:client {} alice\n", alice.public_key, match));
    ASSERT_EQ(peer.offer(notes(match, "alice", 1, 1)), "ok");
    allow(fmt::format("new {} publish:client {} new\n", newcomer.public_key, match));
    ASSERT_EQ(RawPeer(options.endpoint, {server.public_key, newcomer}).offer(notes(match, "new", 1, 1)),
              "ok");
  }
}

TEST_F(Access, AClientsGrantAdmitsNeitherTheRoleNorTheEventsOfAServer) {
  start();
  RawPeer peer(options.endpoint, {server.public_key, alice});
  Names names;
  const Name victim = names.intern("bob");
  const Name hero = names.intern("hero");
  for (const EventBody& body : std::initializer_list<EventBody>{
           event::SourceStarted{.role = Role::server},
           event::ActivationRefused{.client = victim, .actor = hero, .ability = hero},
           event::ActivationAccepted{.client = victim, .actor = hero, .ability = hero},
           event::WindowClosed{.key = 1, .client = victim},
           event::EffectApplied{.handle = 1, .actor = hero, .effect = hero, .origin = Origin::authority},
           event::TickConfirmed{.timeline = hero, .tick = 1, .client = victim},
           event::BatchRefused{"forged"}}) {
    EXPECT_THAT(peer.offer(batch_with("cup-1", "alice", body)),
                HasSubstr(fmt::format(
                    "forbidden: this key is a client's, and event #2 of \"alice\", {}, is a server's",
                    type_name(body))));
  }
  EXPECT_EQ(log_size(), 0);
}

TEST_F(Access, AServersEventDoesNotGetInAsAnUnknownOne) {
  start();
  Names names;
  const std::array extra{Extra{.name = names.intern("client"), .json = "\"bob\""}};
  SealedBatch sealed;
  BatchEncoder encoder([&sealed](SealedBatch batch) { sealed = std::move(batch); });
  encoder.start("cup-1", "alice");
  encoder.add({.seq = 1, .body = event::Unknown{names.intern("world_ended")}, .extra = extra});
  encoder.seal();
  EXPECT_THAT(RawPeer(options.endpoint, {server.public_key, alice}).offer(sealed),
              HasSubstr("world_ended, is a server's"));
}

TEST_F(Access, AServersGrantDoesNotAdmitAClientAndAPlainOneAdmitsBoth) {
  allow(fmt::format("host {} publish:server * *\nold {} publish * *", alice.public_key, bob.public_key));
  start();
  RawPeer host(options.endpoint, {server.public_key, alice});
  RawPeer old(options.endpoint, {server.public_key, bob});
  const auto start_as = [](Role role) {
    return batch_with("m", role == Role::server ? "s" : "c", event::SourceStarted{.role = role});
  };
  EXPECT_EQ(host.offer(start_as(Role::server)), "ok");
  EXPECT_THAT(host.offer(start_as(Role::client)), HasSubstr("source_started, is a client's"));
  EXPECT_EQ(old.offer(start_as(Role::server)), "ok");
  EXPECT_EQ(old.offer(start_as(Role::client)), "ok");
}

TEST_F(Access, AllThatTheSamplesClientsWriteIsAdmitted) {
  const std::string played = scratch / "played";
  ASSERT_EQ(run_hindsight({"simulate", "--log", played, "--matches", "2", "--seconds", "20"}).status, 0);
  std::vector<std::string> inputs{played};
  for (const char* folder : {"/tests/data/traces", "/tests/data/unreal-logs"}) {
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(HINDSIGHT_SOURCE_DIR + std::string(folder))) {
      if (file.path().extension() == ".jsonl" || file.path().extension() == ".log")
        inputs.push_back(file.path());
    }
  }
  allow("alice " + alice.public_key + " publish:client * *");
  start();
  RawPeer peer(options.endpoint, {server.public_key, alice});
  int clients = 0;
  for (const std::string& input : inputs) {
    const replay::Recording recording({&input, 1});
    for (std::size_t place = 0; place < recording.size(); ++place) {
      const auto match = recording.open(place);
      for (std::size_t source = 0; source < match->sources().size(); ++source) {
        const auto cursor = match->read(source);
        const auto* started = std::get_if<event::SourceStarted>(&cursor->next()->body);
        if (started == nullptr || started->role != Role::client) continue;
        ++clients;
        // The samples share names, so some conflict, which is found only once the batch has been admitted.
        replay::encode_source(*match, source, [&](const SealedBatch& batch) {
          EXPECT_THAT(peer.offer(batch), testing::AnyOf("ok", testing::StartsWith("conflict"))) << input;
        });
      }
    }
  }
  EXPECT_GT(clients, 20);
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
