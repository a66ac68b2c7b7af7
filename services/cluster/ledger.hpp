#pragma once

#include <functional>

#include "base/error/error.hpp"
#include "services/cluster/ledger_entry.hpp"
#include "services/cluster/nats.hpp"

namespace hindsight::cluster {

// The ledger holds something that this build cannot read. Unlike a fault of NATS, waiting will not mend that.
class UnreadableLedger : public Error {
 public:
  using Error::Error;
};

// What a partition's worker has done that its stream does not show, kept in JetStream so that it outlasts the
// worker's disk. Any thread may call it. It throws Error for a fault of NATS.
class Ledger {
 public:
  // A stream that is made anew has another id, and so other ledgers. `topic` tells apart those of one stream.
  Ledger(const Nats& nats, const NatsOptions& options, std::uint64_t partition, const std::string& stream_id,
         std::string_view topic);

  // Returns the number of the last message that this takes, once JetStream has it. There must be an entry.
  std::uint64_t append(std::span<const LedgerEntry> entries) const;
  // The number of the newest message, or 0.
  std::uint64_t last() const;
  // Hands over the entries of all messages after that one, and returns the number of the last message.
  std::uint64_t read(std::uint64_t after, const std::function<void(LedgerEntry)>& take) const;

 private:
  const Nats* nats_;
  std::string stream_;
  std::string subject_;
};

}  // namespace hindsight::cluster
