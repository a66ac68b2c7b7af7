#include "services/feed/history.hpp"

namespace hindsight::feed {

PackedMessage packed_message(const Entry& entry) {
  const storage::Envelope& envelope = entry.envelope;
  return {.message = {entry.batch ? Message::Kind::events : Message::Kind::pruned, envelope.position,
                      envelope.match, envelope.source, envelope.first_seq, envelope.last_seq},
          .batch = entry.batch ? *entry.batch : std::string_view()};
}

std::shared_ptr<const Entry> History::at(Position position, const Wanted& wanted) {
  const auto passes = [&](const storage::Envelope& envelope) {
    return envelope.is_batch() && wanted(envelope);
  };
  if (auto recent = tail_->find(position)) return passes(recent->envelope) ? recent : nullptr;
  const storage::LogView log = view_through(position);
  Entry entry{log.envelope(position)};
  if (!passes(entry.envelope)) return nullptr;
  entry.batch = log.payload(entry.envelope);
  return std::make_shared<const Entry>(std::move(entry));
}

storage::LogView History::view_through(Position position) {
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

}  // namespace hindsight::feed
