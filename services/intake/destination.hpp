#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schemas/batch/ingest_protocol.hpp"
#include "storage/log/envelope.hpp"
#include "storage/payload/prepared_batch.hpp"

namespace hindsight::intake {

// Goes with a batch to its destination, and comes back with the outcome to say who is to be answered.
struct ReplyTo {
  std::string peer;      // Empty if it came in an HTTP post.
  std::string account;   // Whose limits it counts against.
  std::uint64_t id = 0;  // Of the offer or the post.
  std::size_t bytes = 0;
};

struct Outcome {
  ReplyTo reply_to;
  std::optional<ingest::RefusalKind> refusal{};  // Otherwise the batch is durable.
  std::string reason{};
};

// What makes checked batches durable. It gives each exactly one outcome, later and on any thread.
class Destination {
 public:
  using OnOutcomes = std::function<void(std::vector<Outcome>)>;

  virtual ~Destination() = default;

  // Whether it refuses a batch that contradicts a stored one. Any thread may ask.
  virtual bool sees_conflicts() const = 0;
  // Never waits for the disk. One thread makes both calls.
  virtual void submit(ReplyTo reply_to, storage::Receipt receipt, storage::PreparedBatch batch) = 0;
  // No more submissions are waiting just now, so it is a good time to start on those so far.
  virtual void dispatch() = 0;
};

}  // namespace hindsight::intake
