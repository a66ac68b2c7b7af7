#include "storage/tail/history.hpp"

#include <cassert>

#include "base/error/error.hpp"

namespace hindsight::storage {

std::shared_ptr<const LogRecord> History::at(Position position, const Wanted& wanted) {
  assert(position < end());
  forget_if_outdated();
  if (const auto* made = records_.find(position))
    return wanted((*made)->match, (*made)->source) ? *made : nullptr;
  const SharedBlock recent = tail_->find(position);
  const EnvelopeRow& row = recent ? recent->row(position) : envelopes_through(position).row(position);
  if (!row.is_batch() || !wanted(row.match, row.source)) return nullptr;
  LogRecord record{position, std::string(row.match), std::string(row.source), row.seqs};
  std::optional<Payload> payload;
  if (!row.is_placeholder)
    payload = recent ? row.journaled_payload() : envelopes_through(position).record(position).payload;
  if (payload) record.batch = restorer_.restore(record.match, record.source, *payload);
  const std::size_t weight = 2 * sizeof record + record.match.size() + record.source.size() +
                             (record.batch ? record.batch->size() : 0);
  return records_.add(position, std::make_shared<const LogRecord>(std::move(record)), weight);
}

Position History::read_rows(Position first, Position end, std::vector<SharedBlock>& holders,
                            const std::function<void(const EnvelopeRow&)>& take) {
  assert(first < end && end <= this->end());
  SharedBlock block = tail_->find(first);
  EnvelopeReader* stored = block ? nullptr : &envelopes_through(first);
  if (stored != nullptr) block = stored->block(first);
  end = std::min(end, block->end());
  bool holds_batches = false;
  for (Position position = first; position < end; ++position) {
    const EnvelopeRow& row = stored != nullptr ? stored->row(position) : block->row(position);
    holds_batches = holds_batches || !row.journaled.empty();
    take(row);
  }
  if (holds_batches) holders.push_back(std::move(block));
  return end;
}

Mark History::mark_at(Position end) {
  assert(end <= this->end());
  if (end == Position{}) return {};
  const SharedBlock recent = tail_->find(end - 1);
  return (recent ? recent : envelopes_through(end - 1).block(end - 1))->row(end - 1).mark();
}

void History::close_if_idle() {
  constexpr std::chrono::seconds kIdleTime(2);
  if (reader_ && std::chrono::steady_clock::now() > read_at_ + kIdleTime) close();
}

void History::refresh() {
  readable_end_ = {};
  if (end() != Position{}) view_through(end() - 1);
}

void History::close() {
  envelopes_.reset();
  reader_.reset();
}

void History::forget_if_outdated() {
  const std::uint64_t generation = tail_->generation();
  const std::uint64_t prunings = tail_->prunings();
  if (generation_ == generation && prunings_ == prunings) return;
  if (generation_ != generation) close();
  generation_ = generation;
  prunings_ = prunings;
  readable_end_ = {};
  envelopes_.reset();
  records_.clear();
}

EnvelopeReader& History::envelopes_through(Position position) {
  const LogView log = view_through(position);
  if (!envelopes_) return envelopes_.emplace(log);
  envelopes_->move_to(log);
  return *envelopes_;
}

LogView History::view_through(Position position) {
  const Position durable_end = end();
  forget_if_outdated();
  read_at_ = std::chrono::steady_clock::now();
  if (reader_ && position < readable_end_) return reader_->view();
  readable_end_ = {};  // A reader that failed to refresh must not be used.
  if (!reader_) {
    reader_.emplace(directory_);
  } else if (reader_->refresh() == LogChange::replaced) {
    close();
    throw Error("the log {} was replaced by another, or by an earlier copy", directory_.string());
  }
  readable_end_ = durable_end;
  return reader_->view();
}

}  // namespace hindsight::storage
