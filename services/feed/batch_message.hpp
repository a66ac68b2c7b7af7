#pragma once

#include "services/subscriber/feed_protocol.hpp"
#include "storage/tail/tail.hpp"

namespace hindsight::feed {

// What a subscriber is sent for a batch of the log. The result points into `record`.
inline PackedMessage packed_message(const storage::LogRecord& record) {
  const storage::Envelope& envelope = record.envelope;
  return {
      .message = {record.batch ? Message::Kind::events : Message::Kind::pruned, to_number(envelope.position),
                  envelope.match, envelope.source, envelope.first_seq, envelope.last_seq},
      .batch = record.batch ? *record.batch : std::string_view()};
}

}  // namespace hindsight::feed
