#pragma once

#include "services/subscriber/feed_protocol.hpp"
#include "storage/tail/tail.hpp"

namespace hindsight::feed {

// What a subscriber is sent for a batch of the log. The result points into `entry`.
inline PackedMessage packed_message(const storage::TailEntry& entry) {
  const storage::Envelope& envelope = entry.envelope;
  return {.message = {entry.batch ? Message::Kind::events : Message::Kind::pruned, envelope.position,
                      envelope.match, envelope.source, envelope.first_seq, envelope.last_seq},
          .batch = entry.batch ? *entry.batch : std::string_view()};
}

}  // namespace hindsight::feed
