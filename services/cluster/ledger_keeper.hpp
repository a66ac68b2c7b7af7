#pragma once

#include <chrono>
#include <mutex>

#include "services/cluster/ledger.hpp"
#include "services/recorder/write_loop.hpp"
#include "storage/tail/history.hpp"

namespace hindsight::cluster {

// Keeps a worker's prunings and holds in a ledger, and brings those to a log that was rebuilt or restored. It
// throws Error for a fault of NATS, and may be called again.
class LedgerKeeper {
 public:
  LedgerKeeper(Ledger ledger, const std::filesystem::path& log, const storage::Tail& tail);

  // Makes the log and the ledger agree. Call it before anything reads the log or the stream.
  void catch_up(recorder::WriteLoop& loop);
  // Adds to the ledger what has been done since. Any thread may call either. The first does a bounded amount,
  // and only now and then; it returns false if it was not the time.
  bool record_some();
  void record_all();

 private:
  // What the log and the ledger are both known to have.
  struct Agreed {
    std::uint64_t seq = 0;  // In the ledger.
    storage::Mark mark{};   // In the log.
    storage::Holds holds{};
  };

  void load();
  void save();
  void fill_missing_holds();
  bool record(storage::Holds& in_ledger, bool moves_seq);
  bool record_while_running();
  void adopt_prunings(std::vector<storage::PrunedEvents>& prunings, recorder::WriteLoop& loop);
  void adopt_hold(const HoldChange& change);

  Ledger ledger_;
  std::filesystem::path log_;
  std::mutex mutex_;
  storage::History history_;
  Agreed agreed_;
  storage::Position saved_{};
  std::chrono::steady_clock::time_point record_at_;
};

}  // namespace hindsight::cluster
