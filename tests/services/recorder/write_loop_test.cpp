#include "services/recorder/write_loop.hpp"

#include <gmock/gmock.h>

#include "tests/support/fixtures.hpp"

namespace hindsight::recorder {
namespace {

struct OneBatch : BatchSupply {
  Gathered gather() override { return {.batches = 1, .is_last = true}; }
  std::uint64_t append_to(storage::LogWriter& log) override {
    return log.store(test::notes("m", "a", 1, 1).bytes);
  }
  void on_committed() override { shown_when_acknowledged = shown; }

  std::uint64_t shown = 0;
  std::uint64_t shown_when_acknowledged = 0;
};

// A script may publish, and at once verify by the recorder's address.
TEST(WriteLoop, ShowsABatchToReadersBeforeItIsAcknowledged) {
  const TemporaryDirectory scratch;
  Metrics metrics;
  OneBatch supply;
  WriteLoop({.log = scratch / "log", .on_durable = [&supply](std::uint64_t size) { supply.shown = size; }},
            metrics)
      .run(supply);
  EXPECT_EQ(supply.shown_when_acknowledged, 1U);
}

}  // namespace
}  // namespace hindsight::recorder
