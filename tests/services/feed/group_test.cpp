// Groups, and the listing and deleting of names, on real recorders.

#include <zmq.hpp>

#include <csignal>
#include <future>
#include <set>

#include "services/subscriber/caller.hpp"
#include "tests/services/feed/keyed_recorder.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;
using SeqsByMatch = std::map<std::string, std::vector<Seq>>;

constexpr int kGroupMatches = 24;

// Each match gets those notes, a batch for each, in turn with the others. `all` gets them too.
void send_round(const LiveRecorder& recorder, Seq first, Seq last, SeqsByMatch& all) {
  std::vector<SealedBatch> batches;
  for (Seq seq = first; seq <= last; ++seq) {
    for (int match = 0; match < kGroupMatches; ++match) {
      batches.push_back(notes(fmt::format("m{}", match), "a", seq, seq, std::string(300, 'x')));
      all[fmt::format("m{}", match)].push_back(seq);
    }
  }
  recorder.send(batches);
}

// Has the members take and acknowledge messages in turn until they have had `count`. Returns how many each
// had.
std::vector<int> work_together(const std::vector<Subscriber*>& members, int count, SeqsByMatch& handled) {
  std::vector<int> shares(members.size());
  EXPECT_TRUE(eventually([&] {
    for (std::size_t place = 0; place < members.size(); ++place) {
      while (const Message* message = members[place]->next(5ms)) {
        handled[std::string(message->match)].push_back(message->first_seq);
        ++shares[place];
        --count;
        EXPECT_TRUE(members[place]->acknowledge(kLongWait));
      }
    }
    return count <= 0;
  }));
  return shares;
}

std::string listed_subscriptions(const LiveRecorder& recorder) {
  return run_hindsight({"subscriptions", recorder.process.endpoint(), "--format", "json"}).out;
}

TEST(Groups, MembersShareTheMatchesInOrderWithNoRepeatAcrossARestart) {
  LiveRecorder recorder;
  Subscriber first = recorder.subscribe({.group = "g", .lease = kLongWait});
  Subscriber second = recorder.subscribe({.group = "g", .lease = kLongWait});
  SeqsByMatch sent;
  SeqsByMatch handled;
  Seq seq = 0;
  const auto both_get_work = [&] {
    send_round(recorder, seq + 1, seq + 2, sent);
    seq += 2;
    return std::ranges::min(work_together({&first, &second}, 2 * kGroupMatches, handled)) > 0;
  };
  ASSERT_TRUE(eventually(both_get_work));
  recorder.process.stop(SIGKILL);
  recorder.process.start();
  EXPECT_TRUE(both_get_work());
  EXPECT_EQ(handled, sent);
}

// With `restarts`, the recorder too is killed, before the member's lease runs out.
void expect_work_of_killed_member_to_be_handed_on(bool restarts) {
  LiveRecorder recorder;
  SeqsByMatch sent;
  // This is more than a pipe holds, so the member is stuck with a page that it has not acknowledged.
  send_round(recorder, 1, 60, sent);
  Running doomed({"subscribe", recorder.process.endpoint(), "--group", "g", "--lease", "1"});
  ASSERT_TRUE(doomed->read_line());
  doomed->signal(SIGKILL);
  if (restarts) {
    recorder.process.stop(SIGKILL);
    recorder.process.start();
  }
  const std::string printed = doomed->read_rest();
  Subscriber survivor = recorder.subscribe({.group = "g"});
  SeqsByMatch handled;
  std::size_t unfinished = kGroupMatches;
  while (unfinished != 0) {
    const Message* message = survivor.next(kLongWait);
    ASSERT_NE(message, nullptr);
    handled[std::string(message->match)].push_back(message->first_seq);
    if (message->first_seq == 60) --unfinished;
  }
  for (const auto& [match, seqs] : handled) {
    EXPECT_EQ(seqs, seq_range(seqs.front(), 60)) << match;
    // What the survivor was not given, the other had written.
    if (seqs.front() > 1) {
      EXPECT_THAT(printed, HasSubstr(fmt::format(R"("{}","source":"a","seq":{},)", match, seqs.front() - 1)));
    }
  }
}

TEST(Groups, AKilledMembersWorkIsHandedOn) { expect_work_of_killed_member_to_be_handed_on(false); }
TEST(Groups, AKilledMembersWorkIsHandedOnAcrossARestart) {
  expect_work_of_killed_member_to_be_handed_on(true);
}

TEST(Groups, ABusyMemberKeepsItsMatchPastItsLeaseAndHandsItOnAsItLeaves) {
  const LiveRecorder recorder;
  recorder.send(note_batches("m", "a", 1, 2, 1));
  std::optional<Subscriber> busy = recorder.subscribe({.group = "g", .lease = 1500ms});
  ASSERT_EQ(next_seqs(*busy, 1), seq_range(1, 1));
  ASSERT_TRUE(busy->acknowledge(kLongWait));
  ASSERT_EQ(next_seqs(*busy, 1), seq_range(2, 2));
  Subscriber idle = recorder.subscribe({.group = "g"});
  EXPECT_EQ(idle.next(2s), nullptr);
  busy.reset();
  EXPECT_THAT(listed_subscriptions(recorder), HasSubstr(R"("members":1)"));
  EXPECT_EQ(next_seqs(idle, 1), seq_range(2, 2));
}

TEST(Groups, FindingsResumeAfterTheLastThatWasAcknowledged) {
  const LiveRecorder recorder;
  for (const char* match : {"a", "b"}) {
    recorder.publish(sample_trace("missing-rollback"), match);
    Subscriber member = recorder.subscribe({.events = false, .findings = true, .group = "g"});
    const Message* message = member.next(kLongWait);
    ASSERT_NE(message, nullptr);
    EXPECT_EQ(message->match, match);
    EXPECT_EQ(message->finding.rule, "missing-rollback");
    EXPECT_THAT(listed_subscriptions(recorder), HasSubstr(R"("findings_behind":1)"));
    EXPECT_TRUE(member.acknowledge(kLongWait));
    EXPECT_THAT(listed_subscriptions(recorder), HasSubstr(R"("findings_behind":0)"));
  }
}

TEST(Groups, ARequestThatCouldLoseWorkIsRefused) {
  const LiveRecorder recorder;
  const Subscriber member = recorder.subscribe({.matches = {"a", "b"}, .group = "g"});
  const auto refusal = [&](const SubscriberOptions& options) {
    return error_of([&] { recorder.subscribe(options); });
  };
  EXPECT_EQ(refusal({.matches = {"b", "a"}, .group = "g"}), "no error");
  EXPECT_THAT(refusal({.matches = {"a"}, .group = "g"}), HasSubstr("was made for other"));
  EXPECT_THAT(refusal({.findings = true, .matches = {"a", "b"}, .group = "g"}),
              HasSubstr("was made for other"));
  EXPECT_THAT(refusal({.follow = false, .group = "h"}), HasSubstr("must follow"));
  EXPECT_THAT(refusal({.name = "n", .group = "h"}), HasSubstr("not both"));
  EXPECT_THAT(refusal({.group = "h", .lease = 1ms}), HasSubstr("a lease is from"));
  EXPECT_THAT(refusal({.group = std::string(129, 'h')}), HasSubstr("at most 128 bytes"));
}

TEST(Groups, AMemberPastTheLastShareIsToldToWait) {
  const LiveRecorder recorder;
  feed::Caller caller(recorder.process.endpoint(), {}, 500ms, true);
  const auto join = [&](std::uint64_t member) {
    return error_of(
        [&] { caller.call({.follow = true, .group = "g", .member = member, .lease = kLongWait}); });
  };
  ASSERT_TRUE(eventually([&] { return join(1) == "no error"; }));
  for (std::uint64_t member = 2; member <= 64; ++member) ASSERT_EQ(join(member), "no error");
  EXPECT_THAT(join(65), HasSubstr("64 members already"));
  EXPECT_THAT(join(0), HasSubstr("needs an id"));
}

TEST(Groups, ARecorderOfTheFirstReleaseIsNamedAsTheReason) {
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::router);
  socket.set(zmq::sockopt::rcvtimeo, 60'000);
  socket.bind("tcp://127.0.0.1:*");
  const std::string endpoint = socket.get(zmq::sockopt::last_endpoint);
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"subscribe", endpoint, "--group", "g"}, {"subscriptions", endpoint}, {"verify", endpoint}}) {
    auto ran = std::async(std::launch::async, [&] { return run_hindsight(words); });
    zmq::message_t peer;
    zmq::message_t frame;
    ASSERT_TRUE(socket.recv(peer) && socket.recv(frame));
    const feed::FeedRequest request = feed::decode_request(frame.to_string()).value();
    const std::string refusal =
        fmt::format("it uses protocol {}, and this build speaks protocol 1", request.version);
    socket.send(peer, zmq::send_flags::sndmore);
    socket.send(zmq::buffer(encode(feed::Page{.id = request.id, .refusal = refusal})));
    EXPECT_THAT(ran.get(), FailsWith("it is of an earlier release"));
  }
}

TEST(SubscriptionsCommand, ListsAndDeletesNamesAndGroups) {
  const LiveRecorder recorder;
  const std::string& endpoint = recorder.process.endpoint();
  recorder.send(note_batches("m", "a", 1, 3, 1));
  recorder.subscribe({.name = "n\x1b", .from = 1});
  std::optional<Subscriber> member = recorder.subscribe({.from = 2, .group = "g"});
  EXPECT_EQ(
      listed_subscriptions(recorder),
      fmt::format(
          R"({{"recorder":"{0}","kind":"name","name":"n\u001b","position":1,"behind":2,"findings_behind":0}}
{{"recorder":"{0}","kind":"group","name":"g","position":2,"behind":1,"findings_behind":0,"members":1}}
)",
          endpoint));
  EXPECT_THAT(run_hindsight({"subscriptions", endpoint}).out,
              testing::AllOf(HasSubstr("group"), Not(HasSubstr("\x1b"))));
  const auto remove = [&](const char* flag, const char* name) {
    return run_hindsight({"subscriptions", endpoint, flag, name});
  };
  EXPECT_THAT(remove("--delete-group", "g"), FailsWith("the group has members"));
  EXPECT_THAT(remove("--delete-name", "g"), FailsWith("no such name"));
  EXPECT_THAT(remove("--delete-group", "h"), FailsWith("no such group"));
  member.reset();
  EXPECT_EQ(remove("--delete-group", "g").status, 0);
  EXPECT_EQ(remove("--delete-name", "n\x1b").status, 0);
  EXPECT_EQ(listed_subscriptions(recorder), "");
  Subscriber afresh = recorder.subscribe({.name = "n\x1b"});
  EXPECT_EQ(next_seqs(afresh, 1), seq_range(1, 1));
}

TEST(SubscriptionsCommand, ListsMoreNamesThanAPageHolds) {
  const LiveRecorder recorder;
  feed::Caller caller(recorder.process.endpoint(), {}, kLongWait, true);
  const std::string log = caller.call({}).page.log;
  for (int name = 0; name < 300; ++name)
    caller.call({.verb = feed::Verb::acknowledge,
                 .name = std::to_string(name),
                 .cursor = feed::Cursor(),
                 .log = log});
  EXPECT_EQ(std::ranges::count(listed_subscriptions(recorder), '\n'), 300);
}

TEST(SubscriptionsCommand, AHolderSeesAndDeletesOnlyItsOwn) {
  const KeyedRecorder recorder({{"ann", "subscribe * *"}, {"anna", "subscribe * *"}});
  const std::string& endpoint = recorder.endpoint();
  for (const std::string holder : {"ann", "anna"}) {
    const Credentials credentials = recorder.credentials(holder);
    const Subscriber named({.endpoint = endpoint, .credentials = credentials, .name = holder + "'s name"});
    const Subscriber member({.endpoint = endpoint, .credentials = credentials, .group = holder + "'s group"});
  }
  EXPECT_THAT(recorder.run_as("ann", {"subscriptions", endpoint}).out,
              testing::AllOf(HasSubstr("ann's name"), HasSubstr("ann's group"), Not(HasSubstr("anna"))));
  EXPECT_THAT(recorder.run_as("ann", {"subscriptions", endpoint, "--delete-name", "anna's name"}),
              FailsWith("no such name"));
  EXPECT_THAT(recorder.run_as("ann", {"subscriptions", endpoint, "--delete-group", "anna's group"}),
              FailsWith("no such group"));
  EXPECT_THAT(recorder.run_as("game", {"subscriptions", endpoint}), FailsWith("may not subscribe"));
}

}  // namespace
}  // namespace hindsight::test
