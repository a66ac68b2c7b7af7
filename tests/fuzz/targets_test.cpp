#include "tests/fuzz/targets.hpp"

#include <gtest/gtest.h>

#include <random>

namespace hindsight::fuzz {
namespace {

// Keeps the targets working between real runs of the fuzzer.
TEST(FuzzTargets, EachAcceptsItsSeedsAndRefusesSomeMutants) {
  std::mt19937 random(1);
  for (const Target& target : all_targets()) {
    const std::vector<std::string> seeds = target.seeds();
    int accepted = 0;
    int refused = 0;
    for (int round = 0; round < 100; ++round) {
      std::string bytes = seeds.at(random() % seeds.size());
      accepted += target.run(bytes) ? 1 : 0;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      if (round % 2 == 0) bytes.resize(random() % 40);
      refused += target.run(bytes) ? 0 : 1;
    }
    EXPECT_GT(accepted, 50) << target.name;
    EXPECT_GT(refused, 10) << target.name;
  }
}

}  // namespace
}  // namespace hindsight::fuzz
