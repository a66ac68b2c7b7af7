#include "services/publisher/transport.hpp"
#include "tests/services/intake/guarded_recorder.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Quota : public GuardedRecorder {
 protected:
  std::string charge(intake::Quotas& quotas, std::uint64_t bytes, std::chrono::milliseconds at) const {
    return error_of([&] { quotas.charge({.account = "a"}, bytes, start_of_time + at); });
  }

  intake::Quotas::Clock::time_point start_of_time = intake::Quotas::Clock::now();
};

TEST_F(Quota, ARateAllowsABurstAndThenItsBytesEachSecond) {
  intake::Quotas quotas({.bytes_a_second = 1000}, {});
  std::uint64_t admitted = 0;
  for (auto at = 0ms; at < 60s; at += 10ms) admitted += charge(quotas, 100, at) == "no error" ? 100 : 0;
  EXPECT_NEAR(static_cast<double>(admitted), 70'000, 200);
  EXPECT_EQ(charge(quotas, 1'000'000, 100s), "no error");
  EXPECT_EQ(charge(quotas, 1, 200s), "it is past the quota of 1000 bytes a second");
}

TEST_F(Quota, BytesAreCountedForADayAndNotIfTheyMustBeSentAgain) {
  intake::Quotas quotas({.bytes_a_day = 1000}, {});
  EXPECT_EQ(charge(quotas, 600, 0s), "no error");
  quotas.refund("a", 600);
  EXPECT_EQ(charge(quotas, 600, 1h), "no error");
  EXPECT_EQ(charge(quotas, 600, 23h), "it would pass the quota of 1000 bytes a day");
  EXPECT_EQ(charge(quotas, 600, 24h), "no error");
}

TEST_F(Quota, EachKeyAndTicketHasItsOwnWhateverItsConnection) {
  take_tickets();
  const auto batch = [](const std::string& source) { return notes("cup-1", source, 1, 1, noise(1000, 1)); };
  options.limits.quota.bytes_a_day = 2000;
  options.limits.server_quota.bytes_a_day = 5000;
  start();
  net::Ticket hosts = claims("cup-1", "host");
  hosts.role = Role::server;
  const auto offer = [&](const std::string& source, const std::string& ticket) {
    return RawPeer(options.endpoint, {server.public_key, alice}).offer(batch(source), ticket);
  };
  const std::string carols = signed_ticket(claims("cup-1", "carol"));
  const std::string daves = signed_ticket(claims("cup-1", "dave"));
  const std::string servers = signed_ticket(hosts);
  for (const char* answer : {"ok", "forbidden: it would pass the quota of 2000 bytes a day"}) {
    EXPECT_EQ(offer("alice", {}), answer);
    EXPECT_EQ(offer("carol", carols), answer);
    EXPECT_EQ(offer("dave", daves), answer);
    EXPECT_EQ(offer("host", servers), "ok");
  }
}

TEST_F(Quota, APublisherPastItsRateIsSlowedAndLosesNothing) {
  take_tickets();
  options.limits.quota.bytes_a_second = 100'000;
  start();
  PublisherOptions hasty = bearer_of(signed_ticket(claims("m", "carol")));
  hasty.spool_directory = scratch / "spool";
  std::string told;
  hasty.on_problem = [&told](std::string_view problem) { told += problem; };
  std::string error;
  const auto transport = Transport::open(hasty, error);
  // That is the burst, and two seconds' worth more.
  for (Seq seq = 1; seq <= 120; ++seq) transport->add(notes("m", "carol", seq, seq, noise(10'000, 1)).bytes);
  EXPECT_TRUE(eventually([&] {
    transport->work(10ms);
    return transport->is_answered_through(120);
  }));
  EXPECT_THAT(told, HasSubstr("past the quota of 100000 bytes a second"));
  EXPECT_EQ(stored_seqs(log, "m", "carol"), seq_range(1, 120));
}

// A publisher connects afresh at such a refusal, and would never hear an acknowledgement that came after it.
TEST_F(Quota, ARefusalForRateFollowsTheAnswersToEarlierBatches) {
  options.limits.quota.bytes_a_second = 1;
  listen();
  RawPeer peer(options.endpoint, {server.public_key, alice});
  for (std::uint64_t id = 1; id <= 2; ++id)
    peer.connection().send({ingest::encode(ingest::Offer{.id = id}), notes("cup-1", "alice", id, id).bytes});
  serve();
  std::optional<std::vector<std::string>> first;
  ASSERT_TRUE(eventually([&] { return (first = peer.connection().receive()).has_value(); }));
  EXPECT_THAT(ingest::decode_answer(first->front())->acknowledged, testing::ElementsAre(1));
}

}  // namespace
}  // namespace hindsight::test
