#pragma once

#include "services/subscriber/feed_protocol.hpp"
#include "storage/tail/history.hpp"

namespace hindsight::feed {

// What a subscriber is sent for a batch of the log. The result points into `record`.
inline WireMessage wire_message(const storage::LogRecord& record) {
  return {
      .message = {record.batch ? Message::Kind::events : Message::Kind::pruned, to_number(record.position),
                  record.match, record.source, record.seqs.first, record.seqs.last},
      .batch = record.batch ? *record.batch : std::string_view()};
}

}  // namespace hindsight::feed
