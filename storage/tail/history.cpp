#include "storage/tail/history.hpp"

namespace hindsight::storage {

std::shared_ptr<const LogRecord> History::at(Position position, const Wanted& wanted) {
  const auto passes = [&](const Envelope& envelope) { return envelope.is_batch() && wanted(envelope); };
  if (auto recent = tail_->find(position)) return passes(recent->envelope) ? recent : nullptr;
  const LogView log = view_through(position);
  LogRecord record{log.envelope(position)};
  if (!passes(record.envelope)) return nullptr;
  record.batch = log.payload(record.envelope);
  return std::make_shared<const LogRecord>(std::move(record));
}

LogView History::view_through(Position position) {
  const std::uint64_t durable = tail_->size();
  if (const std::uint64_t generation = tail_->generation(); generation != generation_) {
    reader_.reset();
    generation_ = generation;
  }
  if (reader_ && position < readable_) return reader_->view();
  readable_ = 0;  // A reader that failed to refresh must not be used.
  if (reader_) {
    reader_->refresh();
  } else {
    reader_.emplace(directory_);
  }
  readable_ = durable;
  return reader_->view();
}

}  // namespace hindsight::storage
