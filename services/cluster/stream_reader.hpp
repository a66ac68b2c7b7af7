#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/error/error.hpp"
#include "services/cluster/nats.hpp"
#include "services/cluster/partitions.hpp"
#include "services/cluster/stream_place.hpp"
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
// If the stream loses batches that were read, it goes back to one that the stream still has, so some come
// again.
class StreamReader {
 public:
  // Starts after `place`, in the stream that has this id.
  StreamReader(const Nats& nats, NatsOptions options, std::uint64_t partition, std::string id,
               StreamPlace place);

  // Waits briefly, and may come back with none. Throws StreamGap, or Error for a fault that may pass.
  std::vector<StreamMessage> fetch();
  // That of the last batch fetched.
  const StreamPlace& place() const { return place_; }
  // Tells JetStream that all that was fetched is durable.
  void acknowledge();
  // Goes on from the oldest batch that the stream still has.
  void skip_gap() { place_.seq = std::max(place_.seq, oldest_seq_ - 1); }

 private:
  void subscribe();
  StreamState current_state();
  std::optional<StreamMark> mark_at(std::uint64_t seq) const;
  bool stream_has_place();
  void go_back_to_shared_history();

  const Nats* nats_;
  NatsOptions options_;
  std::uint64_t partition_;
  std::string id_;
  StreamPlace place_;
  std::uint64_t oldest_seq_ = 1;
  NatsSubscription consumer_;
  NatsMessage latest_;
  std::chrono::steady_clock::time_point heard_at_;
  std::chrono::steady_clock::time_point checked_at_;  // When the stream was last seen to have the place.
};

}  // namespace hindsight::cluster
