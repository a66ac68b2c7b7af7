#include "schemas/events/limits.hpp"
#include "tests/services/recorder/harness.hpp"
#include "tests/support/failing_disk.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST_F(RecorderTest, TellsTheSenderWhyItRefusesAndServesOn) {
  start();
  RawPeer peer(options.endpoint);
  const std::string offer = ingest::encode(ingest::Offer{.id = 1});
  EXPECT_THAT(peer.send({"hello"}), HasSubstr("two frames"));
  EXPECT_THAT(peer.send({offer, "a", "b", "c", "d", "e"}), HasSubstr("two frames"));
  EXPECT_EQ(peer.send({offer, ""}), "malformed: it is not a Hindsight batch");
  EXPECT_THAT(peer.send({offer, std::string(limits::kMaxBatchBytes + 1, 'x')}), HasSubstr("the limit is"));
  EXPECT_THAT(peer.send({ingest::encode(ingest::Offer{2, 1}), notes("m", "a", 1, 1).bytes}),
              HasSubstr("protocol 2"));
  EXPECT_EQ(peer.offer(notes("m", "a", 1, 2)), "ok");
  EXPECT_EQ(peer.offer(notes("m", "a", 1, 2)), "ok");
  EXPECT_THAT(peer.offer(notes("m", "a", 2, 3, "!")), StartsWith("conflict: event #2"));
  EXPECT_EQ(stored_seqs(log, "m", "a"), seq_range(1, 2));
}

TEST_F(RecorderTest, HoldsEachPeerToItsOwnLimits) {
  options.limits = {.peer_unacknowledged_bytes = 2000, .peer_open_sources = 2};
  start();
  RawPeer greedy(options.endpoint);
  EXPECT_THAT(greedy.offer(notes("m", "a", 1, 200)), StartsWith("over_limit: more than 2000 bytes"));
  EXPECT_EQ(greedy.offer(notes("m", "a", 1, 1)), "ok");
  EXPECT_EQ(greedy.offer(notes("m", "b", 1, 1)), "ok");
  EXPECT_THAT(greedy.offer(notes("m", "c", 1, 1)), StartsWith("over_limit: more than 2 sources"));
  EXPECT_EQ(greedy.offer(notes("m", "a", 2, 2)), "ok");
  EXPECT_EQ(RawPeer(options.endpoint).offer(notes("m", "c", 1, 1)), "ok");
}

TEST_F(RecorderTest, AnswersOthersWhileOnePeerFloods) {
  constexpr Seq kFlood = 60;
  const std::string offer = ingest::encode(ingest::Offer{.id = 1});
  listen();
  RawPeer greedy(options.endpoint);
  for (Seq seq = 1; seq <= kFlood; ++seq)
    greedy.connection().send({offer, notes("m", "greedy", seq, seq, std::string(10'000, 'x')).bytes});
  // A handshake takes several round trips, in which all that was sent before it arrives.
  RawPeer modest(options.endpoint);
  modest.connection().send({offer, notes("m", "modest", 1, 1).bytes});
  const RawPeer bystander(options.endpoint);
  serve();
  ASSERT_TRUE(eventually([&] { return modest.connection().receive().has_value(); }));
  ASSERT_TRUE(eventually([&] { return stored_seqs(log, "m", "greedy").size() == kFlood; }));
  EXPECT_EQ(storage::LogReader(log).view().sources_through("m", storage::Position{kFlood / 2}).size(), 2)
      << "the batch that was sent last waited for most of the flood";
}

TEST_F(RecorderTest, StopsAcknowledgingOnAFullDiskAndRecoversByItself) {
  FailingDisk disk(1);
  options.writer.env = disk.env();
  start();
  RawPeer peer(options.endpoint);
  EXPECT_EQ(peer.offer(notes("m", "a", 1, 5)), "ok");
  disk.fail_after(1);  // The write works and its sync does not.
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(peer.offer(notes("m", "a", 6, 9)),
                testing::AllOf(StartsWith("unavailable"), HasSubstr("disk is full")));
  }
  disk.mend();
  EXPECT_TRUE(eventually([&] { return peer.offer(notes("m", "a", 6, 9)) == "ok"; }));
  stop();
  disk.lose_power();
  EXPECT_EQ(stored_seqs(log, "m", "a"), seq_range(1, 9));
}

}  // namespace
}  // namespace hindsight::test
