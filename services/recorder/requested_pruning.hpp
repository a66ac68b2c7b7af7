#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <stop_token>

#include "storage/upkeep/prune_job.hpp"

namespace hindsight::recorder {

// Removes what a service keeps of pruned events outside its log, and may take long. All the prunings are
// before `end`. It runs on a thread of its own, and throws if it fails or is told to stop.
using AfterPruning = std::function<void(const storage::GoneEvents& gone, storage::Position end,
                                        storage::PruneOutcome& outcome, const std::stop_token& stop)>;

// Does what `prune` asks of a running service, one request at a time, and answers once the bytes are gone.
// Acknowledgements wait while it works, so it works in short turns. It belongs to the writer's thread.
class RequestedPruning {
 public:
  RequestedPruning(const std::filesystem::path& log, std::vector<AfterPruning> after);
  RequestedPruning(RequestedPruning&&) = delete;
  ~RequestedPruning() { abandon(); }

  // Takes one turn. True while a request is under way. It throws only if the log fails.
  bool work(storage::LogWriter& log);
  // Tells those who wait that the log cannot be written. Their requests are begun again once it can.
  void fail(const std::string& fault);
  // Stops what is under way. The requests stay for the next run.
  void abandon();

 private:
  using Clock = std::chrono::steady_clock;

  enum class Stage : std::uint8_t { waiting, repacking, pruning, reclaiming, reclaimed, elsewhere };

  struct Request {
    std::string id;
    storage::PruneJob job;
    Stage stage = Stage::waiting;
    storage::Position end{};  // Of what must be repacked, and later of the prunings.
    Clock::time_point retry_at{};
  };

  void look_for_requests();
  void advance(Request& request, storage::LogWriter& log);
  void put_off(const std::string& failure);
  void answer(const std::string& id, const storage::PruneOutcome& outcome, bool is_final);

  storage::RequestInbox inbox_;
  std::vector<AfterPruning> after_;
  std::deque<Request> requests_;
  std::set<std::string> known_;  // Those in the inbox that have been taken up.
  Clock::time_point look_at_;
  std::stop_source stop_;
  std::future<storage::PruneOutcome> elsewhere_;
};

}  // namespace hindsight::recorder
