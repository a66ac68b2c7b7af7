#include <filesystem>

#include "tests/services/cluster/cluster_fixture.hpp"

namespace hindsight::test {
namespace {

// The stream, the ledger and the worker's log that format 2 left, which must never be made again. Of its four
// matches one was erased, one is held, and one was held and released.
struct ClusterOfFormatTwo : Cluster {
  ClusterOfFormatTwo() {
    start_nats(1);
    nats->kill(0);
    std::filesystem::remove_all(nats->store(0));
    std::filesystem::copy(fixture + "nats", nats->store(0), std::filesystem::copy_options::recursive);
    nats->start(0);
  }

  void expect_all_as_it_was() {
    start_worker(0);
    const std::string events = read_file(fixture + "events.jsonl");
    EXPECT_TRUE(eventually([&] { return run_hindsight({"export", log(0)}).out == events; }));
    EXPECT_THAT(
        run_hindsight({"hold", "list", log(0), "--format", "json"}).out,
        testing::AllOf(testing::HasSubstr("an appeal"), testing::Not(testing::HasSubstr("released"))));
    EXPECT_THAT(workers.at(0)->err(), testing::Not(testing::HasSubstr("warning")));
  }

  std::string fixture = HINDSIGHT_SOURCE_DIR "/tests/data/log-format-2/cluster/";
};

TEST_F(ClusterOfFormatTwo, HasAWorkerThatGoesOn) {
  std::filesystem::copy(fixture + "worker", log(0), std::filesystem::copy_options::recursive);
  expect_all_as_it_was();
}

TEST_F(ClusterOfFormatTwo, RebuildsItsWorkersLog) { expect_all_as_it_was(); }

}  // namespace
}  // namespace hindsight::test
