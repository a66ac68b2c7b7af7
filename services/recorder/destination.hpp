#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schemas/batch/ingest_protocol.hpp"
#include "storage/log/envelope.hpp"
#include "storage/payload/prepared_batch.hpp"

namespace hindsight::recorder {

// Ties a batch to the offer that brought it.
struct Ticket {
  std::string peer;
  std::string account;  // Whose limits it counts against.
  std::uint64_t id = 0;
  std::size_t bytes = 0;
};

struct Outcome {
  Ticket ticket;
  std::optional<ingest::RefusalKind> refusal{};  // Otherwise the batch is durable.
  std::string reason{};
};

// What makes checked batches durable. It gives each exactly one outcome, later and on any thread.
class Destination {
 public:
  using OnOutcomes = std::function<void(std::vector<Outcome>)>;

  virtual ~Destination() = default;

  // Never waits for the disk. One thread makes both calls.
  virtual void submit(Ticket ticket, storage::Receipt receipt, storage::PreparedBatch batch) = 0;
  // No more submissions are waiting just now, so it is a good time to start on those so far.
  virtual void dispatch() = 0;
};

}  // namespace hindsight::recorder
