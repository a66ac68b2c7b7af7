#include "storage/tail/history.hpp"

#include <cassert>

namespace hindsight::storage {

std::shared_ptr<const LogRecord> History::at(Position position, const Wanted& wanted) {
  assert(position < end());
  const auto passes = [&](const Envelope& envelope) { return envelope.is_batch() && wanted(envelope); };
  if (auto recent = tail_->find(position)) return passes(recent->envelope) ? recent : nullptr;
  const LogView log = view_through(position);
  LogRecord record{log.envelope(position)};
  if (!passes(record.envelope)) return nullptr;
  record.batch = log.payload(record.envelope);
  return std::make_shared<const LogRecord>(std::move(record));
}

LogView History::view_through(Position position) {
  const Position durable_end = end();
  if (const std::uint64_t generation = tail_->generation(); generation != generation_) {
    reader_.reset();
    generation_ = generation;
  }
  if (reader_ && position < readable_end_) return reader_->view();
  readable_end_ = {};  // A reader that failed to refresh must not be used.
  if (reader_) {
    reader_->refresh();
  } else {
    reader_.emplace(directory_);
  }
  readable_end_ = durable_end;
  return reader_->view();
}

}  // namespace hindsight::storage
