#pragma once

#include <string>
#include <vector>

#include "storage/audit/checkpoint.hpp"
#include "storage/log/log_view.hpp"

namespace hindsight::storage {

// Shows, with no log at hand, that one event is among those that a checkpoint covers. The tree commits to
// whole batches, so the proof carries the event's batch.
struct Proof {
  Seq seq = 0;
  std::string envelope{};  // Its leaf.
  std::string batch{};     // In the form that the envelope names.
  std::vector<Hash> path{};
  Checkpoint checkpoint{};

  // Throws if the log lacks the event, or the checkpoint does not cover it.
  static Proof of(const LogView& log, SourceId source, Seq seq, Checkpoint checkpoint);
  // Throws, naming `file` and the line.
  static Proof parse(std::string_view text, std::string_view file);

  std::string to_string() const;
  // Returns the event's envelope. Throws Damage unless the batch holds the event and hashes up to the
  // checkpoint.
  Envelope check() const;
  Payload payload() const;
};

}  // namespace hindsight::storage
