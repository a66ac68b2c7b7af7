#include <algorithm>
#include <filesystem>
#include <random>

#include "replay/input/import.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/replay/input/reading.hpp"

namespace hindsight::replay {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kTwoMatches =
    R"({"match":"early","source":"a","time":50,"type":"source_started","role":"client","wall_time":"2025-03-14T09:00:00Z","labels":{"build":7}}
{"match":"early","source":"a","time":110,"type":"source_stopped"}
{"match":"late","source":"a","type":"source_started","role":"client","wall_time":"2025-03-14T12:00:00+01:00"})";

TEST_F(Reading, MatchesAreSelectedByNameLabelAndTime) {
  const auto only_early =
      testing::AllOf(HasSubstr("source_started"), HasSubstr("source_stopped"), Not(HasSubstr("late")));
  options.selection = {.matches = {"early"}};
  EXPECT_THAT(read(kTwoMatches), only_early);
  options.selection = {.labels = {{"build", "7"}}};
  EXPECT_THAT(read(kTwoMatches), only_early);
  options.selection = {.since = parse_timestamp("2025-03-14T09:00:59Z"),
                       .until = parse_timestamp("2025-03-14T10:59Z")};
  EXPECT_THAT(read(kTwoMatches), only_early);
  options.clip_to_times = true;
  EXPECT_THAT(read(kTwoMatches),
              testing::AllOf(HasSubstr("source_stopped"), Not(HasSubstr("source_started"))));
}

TEST_F(Reading, ASelectionThatMatchesNothingIsAnError) {
  options.selection = {.matches = {"earl"}};
  EXPECT_EQ(read(kTwoMatches), R"(there is no match "earl"; the input holds "early", "late")");
  options.selection = {.since = parse_timestamp("2025-03-15")};
  EXPECT_THAT(read(kTwoMatches), HasSubstr("no match has"));
  options = {.as_match = "one"};
  EXPECT_THAT(read(kTwoMatches), HasSubstr("only one match can be renamed"));
}

TEST_F(Reading, AnImportThatConflictsStoresNothing) {
  storage::LogWriter log(scratch / "log");
  log.store(test::notes("late", "a", 1, 1).bytes);
  EXPECT_THAT(test::error_of([&] { import_matches(Recording(save({kTwoMatches})), log); }),
              HasSubstr("nothing was stored"));
  EXPECT_EQ(log.view().size(), 1);
}

TEST_F(Reading, NeitherEventsNorFindingsChangeWithBatchBoundaries) {
  for (const auto& file : std::filesystem::directory_iterator(HINDSIGHT_SOURCE_DIR "/tests/data/traces")) {
    if (file.path().extension() != ".jsonl") continue;
    const std::vector<std::string> trace{file.path()};
    const Recording recording(trace);
    const auto match = recording.open(0);
    const std::vector<std::string> path{scratch / file.path().stem().string()};
    storage::LogWriter log(path[0]);
    std::vector<std::string> batches;
    for (const std::size_t size : {1, 3}) {
      BatchEncoder encoder([&batches](SealedBatch batch) { batches.push_back(std::move(batch.bytes)); },
                           size);
      for (std::size_t source = 0; source < match->sources().size(); ++source) {
        encoder.start(match->name(), match->sources()[source].text());
        const auto cursor = match->read(source);
        while (const Event* event = cursor->next()) encoder.add(*event);
      }
      encoder.seal();
    }
    std::ranges::shuffle(batches, std::mt19937(batches.size()));
    for (std::string& batch : batches) log.store(std::move(batch));
    log.commit();
    EXPECT_EQ(read_paths(path), read_paths(trace));
    EXPECT_EQ(read_paths({path[0], trace[0]}), read_paths(trace));
    EXPECT_EQ(report_json(verify(Recording(path), {})), report_json(verify(recording, {})));
  }
}

}  // namespace
}  // namespace hindsight::replay
