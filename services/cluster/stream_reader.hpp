#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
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
  std::uint64_t pending = 0;                    // How many the stream had after it.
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
  // Starts after `place`, in the stream that has this id. `was_erased` says whether a message that is missing
  // was meant to be.
  StreamReader(const Nats& nats, NatsOptions options, std::uint64_t partition, std::string id,
               StreamPlace place, std::function<bool(std::uint64_t seq)> was_erased);

  // Waits briefly, and may come back with none. Throws StreamGap, or Error for a fault that may pass.
  std::vector<StreamMessage> fetch();
  // That of the last batch fetched.
  const StreamPlace& place() const { return place_; }
  // Tells JetStream that all that was fetched is durable.
  void acknowledge();
  // How many batches the stream had after those, when it was last heard from.
  std::uint64_t lag() const { return lag_; }
  // Goes on after the gap that was last thrown.
  void skip_gap() { place_.seq = std::max(place_.seq + 1, oldest_seq_ - 1); }

 private:
  void subscribe();
  StreamState current_state();
  std::optional<StreamMark> mark_at(std::uint64_t seq) const;
  bool stream_has_place();
  void pass_erased(std::uint64_t last_seq);
  bool is_next_after(std::uint64_t seq, std::uint64_t next) const;
  void go_back_to_shared_history();

  const Nats* nats_;
  NatsOptions options_;
  std::uint64_t partition_;
  std::string id_;
  StreamPlace place_;
  std::function<bool(std::uint64_t)> was_erased_;
  std::uint64_t oldest_seq_ = 1;
  std::uint64_t lag_ = 0;
  NatsSubscription consumer_;
  NatsMessage latest_;
  std::chrono::steady_clock::time_point heard_at_;
  std::chrono::steady_clock::time_point checked_at_;  // When the stream was last seen to have the place.
};

}  // namespace hindsight::cluster
