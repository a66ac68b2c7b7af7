#include "services/recorder/stopped_log_pruning.hpp"

#include <fcntl.h>

#include <thread>

#include "services/feed/finding_sweeper.hpp"
#include "storage/upkeep/prune_job.hpp"

namespace hindsight::recorder {
namespace {

void sweep_findings(const storage::LogWriter& log) {
  if (!std::filesystem::exists(log.directory() / feed::kStoreFolder)) return;
  storage::Tail tail;
  tail.mark_durable(log.tree().size());
  storage::History history(log.directory(), tail);
  feed::FeedStore store(log.directory());
  for (feed::FindingSweeper sweeper(history, store); sweeper.work(history.end());) {
  }
}

}  // namespace

storage::PruneOutcome prune_stopped_log(const std::filesystem::path& log,
                                        const storage::PruneRequest& request) {
  storage::LogWriter writer(log);
  writer.repack_all();
  storage::PruneJob job(request);
  // The pause lets a hold be placed meanwhile.
  while (!job.work(writer, std::chrono::milliseconds(200)))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  storage::PruneOutcome outcome = job.outcome();
  writer.reclaim_space();
  File(log, O_RDONLY | O_DIRECTORY).sync();
  try {
    sweep_findings(writer);
  } catch (const Error& error) {
    outcome.failure = fmt::format("the findings are not removed: {}", error.what());
  }
  return outcome;
}

}  // namespace hindsight::recorder
