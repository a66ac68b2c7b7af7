#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "base/error/error.hpp"
#include "services/cluster/nats.hpp"
#include "services/cluster/partitions.hpp"
#include "storage/log/envelope.hpp"

namespace hindsight::cluster {

struct StreamMessage {
  std::uint64_t seq = 0;
  storage::Receipt receipt;
  std::string batch;
  storage::Form form = storage::Form::as_sent;  // In which it must be stored.
};

// The stream no longer has what comes next, and waiting will not mend that.
class StreamGap : public Error {
 public:
  using Error::Error;
};

// A partition's batches in the stream's order, each once, however JetStream redelivers and whoever leads it.
class StreamReader {
 public:
  // Starts after `seq`, in the stream that has this id.
  StreamReader(const Nats& nats, NatsOptions options, std::uint64_t partition, std::string id,
               std::uint64_t seq);

  // Waits briefly, and may come back with none. Throws StreamGap, or Error for a fault that may pass.
  std::vector<StreamMessage> fetch();
  // Tells JetStream that all that was fetched is durable.
  void acknowledge();
  // Goes on from the oldest batch that the stream still has.
  void skip_gap() { seq_ = std::max(seq_, oldest_seq_ - 1); }

 private:
  void subscribe();
  StreamState checked_state();

  const Nats* nats_;
  NatsOptions options_;
  std::uint64_t partition_;
  std::string id_;
  std::uint64_t seq_;
  std::uint64_t oldest_seq_ = 1;
  NatsSubscription consumer_;
  NatsMessage latest_;
  std::chrono::steady_clock::time_point heard_at_;
};

}  // namespace hindsight::cluster
