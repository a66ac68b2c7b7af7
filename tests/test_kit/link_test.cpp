#include "test_kit/network/link.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

namespace hindsight::test_kit {
namespace {

constexpr int kDatagrams = 1000;

// The numbers of the datagrams that get through, in their order of arrival.
std::vector<int> carry(const Network& network, bool reliable) {
  Link link(network, 1);
  std::vector<int> arrived;
  for (int frame = 0; frame < kDatagrams || !link.is_empty(); ++frame) {
    if (frame < kDatagrams) link.send(frame / 60.0, {std::to_string(frame), reliable});
    while (const auto bytes = link.receive(frame / 60.0)) arrived.push_back(std::stoi(*bytes));
  }
  return arrived;
}

TEST(Link, TheReliableChannelDeliversEverythingOnceAndInOrder) {
  const std::vector arrived = carry(kHostileNetwork, true);
  ASSERT_EQ(arrived.size(), kDatagrams);
  for (int i = 0; i < kDatagrams; ++i) ASSERT_EQ(arrived[i], i);
}

TEST(Link, TheOtherChannelLosesRepeatsAndReorders) {
  const std::vector arrived = carry(kHostileNetwork, false);
  const std::set distinct(arrived.begin(), arrived.end());
  EXPECT_NEAR(static_cast<double>(distinct.size()), 800, 50);
  EXPECT_NEAR(static_cast<double>(arrived.size() - distinct.size()), 80, 30);
  EXPECT_FALSE(std::ranges::is_sorted(arrived));
}

TEST(Link, NothingArrivesBeforeTheLatencyOrAfterACut) {
  Link link({.latency = 0.5, .jitter = 0, .loss = 0}, 1);
  link.send(1, {"first"});
  link.send(1, {"second"});
  EXPECT_FALSE(link.receive(1.49));
  EXPECT_EQ(link.receive(1.5), "first");
  link.cut();
  EXPECT_FALSE(link.receive(9));
}

}  // namespace
}  // namespace hindsight::test_kit
