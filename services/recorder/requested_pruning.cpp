#include "services/recorder/requested_pruning.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "base/terminal/printable.hpp"
#include "storage/upkeep/holds.hpp"

namespace hindsight::recorder {

RequestedPruning::RequestedPruning(const std::filesystem::path& log, std::vector<AfterPruning> after)
    : inbox_(log), after_(std::move(after)) {}

void RequestedPruning::look_for_requests() {
  if (Clock::now() < look_at_) return;
  look_at_ = Clock::now() + std::chrono::milliseconds(100);
  std::set<std::string> ids = inbox_.ids();
  std::erase_if(known_, [&ids](const std::string& id) { return !ids.contains(id); });
  for (const std::string& id : ids) {
    if (!known_.insert(id).second) continue;
    try {
      requests_.push_back({id, storage::PruneJob(inbox_.read(id))});
    } catch (const std::exception& error) {
      spdlog::error("a request to prune is dropped: {}", printable(error.what()));
      answer(id, {.failure = error.what()}, true);
    }
  }
}

bool RequestedPruning::work(storage::LogWriter& log) {
  look_for_requests();
  const auto is_due = [](const Request& request) { return request.retry_at <= Clock::now(); };
  const auto due = std::ranges::find_if(requests_, is_due);
  if (due == requests_.end()) return false;
  // One that is under way is at the front, and is due.
  std::rotate(requests_.begin(), due, requests_.end());
  try {
    advance(requests_.front(), log);
  } catch (const storage::UnreadableHolds& error) {
    put_off(error.what());
  }
  return true;
}

void RequestedPruning::advance(Request& request, storage::LogWriter& log) {
  constexpr std::chrono::milliseconds kRequestTurn(8);
  storage::PruneJob& job = request.job;
  switch (request.stage) {
    case Stage::waiting:
      request.end = job.is_done() ? storage::Position{} : log.view().end();
      request.stage = job.is_done() ? Stage::reclaimed : Stage::repacking;
      if (!job.is_done()) log.request_repack();
      return;
    case Stage::repacking:
      if (log.view().journal().first() >= request.end) request.stage = Stage::pruning;
      return;
    case Stage::pruning:
      if (!job.work(log, kRequestTurn)) return;
      request.end = log.view().end();
      log.request_reclaim();
      request.stage = Stage::reclaiming;
      return;
    case Stage::reclaiming:
      if (log.is_reclaiming()) return;
      File(log.directory(), O_RDONLY | O_DIRECTORY).sync();
      request.stage = Stage::reclaimed;
      return;
    case Stage::reclaimed:
      elsewhere_ =
          std::async(std::launch::async, [this, gone = job.gone(), end = request.end, outcome = job.outcome(),
                                          stop = stop_.get_token()]() mutable {
            for (const AfterPruning& after : after_) after(gone, end, outcome, stop);
            return outcome;
          });
      request.stage = Stage::elsewhere;
      return;
    case Stage::elsewhere:
      if (elsewhere_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      request.stage = Stage::reclaimed;
      try {
        answer(request.id, elsewhere_.get(), true);
      } catch (const std::exception& error) {
        return put_off(error.what());
      }
      if (const std::size_t sources = job.gone().through.size(); sources != 0)
        spdlog::info("pruned {} source{}, as was asked", sources, sources == 1 ? "" : "s");
      return requests_.pop_front();
  }
}

// Says why the front request is not finished, and lets the others go first.
void RequestedPruning::put_off(const std::string& failure) {
  Request request = std::move(requests_.front());
  requests_.pop_front();
  if (request.retry_at == Clock::time_point()) {
    spdlog::error("a request to prune is not finished, and will be tried again: {}", printable(failure));
    storage::PruneOutcome outcome = request.job.outcome();
    outcome.failure = failure;
    answer(request.id, outcome, false);
  }
  request.retry_at = Clock::now() + std::chrono::seconds(2);
  requests_.push_back(std::move(request));
}

// Trouble with the folder of requests must not stop the recording.
void RequestedPruning::answer(const std::string& id, const storage::PruneOutcome& outcome,
                              bool is_final) try {
  inbox_.answer(id, outcome);
  if (is_final) inbox_.remove(id);
} catch (const std::exception& error) {
  spdlog::error("a request to prune cannot be answered: {}", printable(error.what()));
}

void RequestedPruning::fail(const std::string& fault) {
  abandon();
  for (const std::string& id : inbox_.ids()) answer(id, {.failure = fault}, false);
}

void RequestedPruning::abandon() {
  std::exchange(stop_, {}).request_stop();
  elsewhere_ = {};
  requests_.clear();
  known_.clear();
}

}  // namespace hindsight::recorder
