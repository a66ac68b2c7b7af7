#pragma once

#include <set>
#include <stop_token>

#include "services/cluster/ledger.hpp"
#include "storage/upkeep/prune_job.hpp"

namespace hindsight::cluster {

// Erases pruned batches from a partition's stream. It first lists their numbers in a ledger, by which a
// reader tells the holes that it leaves from a loss. Both calls throw Error for a fault of NATS.
class StreamEraser {
 public:
  StreamEraser(const Nats& nats, NatsOptions options, std::uint64_t partition, const std::string& stream_id);

  // Erases each batch that holds some of the events that are `gone`, and counts those in the outcome. A
  // repeat may lie anywhere, so it reads all that came since the first of them. Any thread may call it.
  void erase(const storage::GoneEvents& gone, storage::PruneOutcome& outcome,
             const std::stop_token& stop) const;
  // Whether the ledger lists that message as erased. Only one thread may call it.
  bool has_erased(std::uint64_t seq);

 private:
  void erase_message(const std::string& stream, std::uint64_t seq) const;

  const Nats* nats_;
  NatsOptions options_;
  std::uint64_t partition_;
  Ledger ledger_;
  std::set<std::uint64_t> erased_;  // As far as the ledger has been read.
  std::uint64_t read_through_ = 0;
};

}  // namespace hindsight::cluster
