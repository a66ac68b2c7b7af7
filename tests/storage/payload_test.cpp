#include "storage/log/payload.hpp"

#include <gmock/gmock.h>

#include <random>

#include "storage/audit/base64.hpp"
#include "storage/log/batch_filter.hpp"
#include "storage/log/compression.hpp"
#include "storage/log/damage.hpp"
#include "storage/log/layout.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

TEST(Payload, ComesBackAsItWasSentAndSmallerThanZstdAloneMakesIt) {
  const PreparedBatch batch = prepare(test::notes("m", "a", 1, 2000));
  std::string buffer;
  EXPECT_EQ(batch_bytes({.codec = Codec::zstd, .payload = batch.compressed}, buffer), batch.bytes);
  EXPECT_LT(batch.compressed.size(), compress(batch.bytes).size() / 2);
}

TEST(Payload, ThatIsCutShortOrHasABadFilterIsDamage) {
  const std::string whole = prepare(test::notes("m", "a", 1, 2000)).compressed;
  std::string buffer;
  for (const std::string& payload : {whole.substr(0, 3), whole.substr(0, 12),
                                     whole.substr(0, whole.size() - 1), "\xFF" + whole.substr(1)}) {
    EXPECT_THROW(batch_bytes({.codec = Codec::zstd, .payload = payload}, buffer), Damage);
  }
}

TEST(BatchFilter, IsUndoneForAnyBytesAndAnyRuns) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string original(4 + random() % 1000, '\0');
    for (char& byte : original) byte = static_cast<char>(random() % 2 == 0 ? 0xFF : random());
    const auto some_run = [&, words = static_cast<std::uint32_t>(original.size() / 4)] {
      const auto first = static_cast<std::uint32_t>(random() % words);
      return BatchFilter::Run{first, static_cast<std::uint32_t>(random() % (words - first + 1))};
    };
    const BatchFilter filter{some_run(), some_run()};
    std::string bytes = original;
    filter.apply(bytes);
    filter.undo(bytes);
    ASSERT_EQ(bytes, original) << round;
  }
}

// A worker that rebuilds its log encodes every envelope again, and must arrive at the same tree.
TEST(Envelope, IsAlwaysEncodedAsTheSameBytes) {
  const Envelope envelope{Position{7},  {"sender", WallTime(WallTime::duration(1234567))}, "m", "a", 3, 9,
                          sha256({"x"})};
  EXPECT_EQ(to_base64(bytes_of(sha256({encode_envelope(envelope)}))),
            "orsrkxNVnW/PYvqihXxJ8XCfzV+WNnhaV7ctSb3B1VQ=");
}

}  // namespace
}  // namespace hindsight::storage
