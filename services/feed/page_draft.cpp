#include "services/feed/page_draft.hpp"

#include <algorithm>

#include "services/feed/batch_message.hpp"

namespace hindsight::feed {

PageDraft::PageDraft(const FeedRequest& request, Passes passes, storage::History& history, FeedStore& store)
    : request_(&request),
      passes_(std::move(passes)),
      cursor_(request.cursor.value_or(Cursor())),
      end_{request.follow ? history.size() : std::min(request.until, history.size()),
           request.findings ? store.count() : 0} {
  if (!request.events) cursor_.position = std::max(cursor_.position, end_.position);
  add_findings(store);
  add_batches(history);
  add_findings(store);
}

bool PageDraft::is_full() const {
  constexpr std::size_t kPageBytes = std::size_t{256} << 10U;
  constexpr std::size_t kMostLookups = 1024;
  return bytes_ >= kPageBytes || lookups_ >= kMostLookups;
}

bool PageDraft::is_last(storage::Position checked_end) const {
  return !request_->follow && cursor_.position >= end_.position && cursor_.number >= end_.number &&
         (!request_->findings || to_number(checked_end) >= end_.position);
}

void PageDraft::add_batches(storage::History& history) {
  for (; cursor_.position < end_.position && !is_full(); ++lookups_) {
    if (auto record = history.at(storage::Position{cursor_.position++}, passes_))
      add(wire_message(*records_.emplace_back(std::move(record))));
  }
}

// A finding is sent only once the cursor is past the events that showed it.
void PageDraft::add_findings(FeedStore& store) {
  const bool more_batches_follow = request_->follow || cursor_.position < end_.position;
  for (; cursor_.number < end_.number && !is_full(); ++lookups_) {
    const WireMessage framed = decode_message(findings_.emplace_back(store.message(cursor_.number)));
    if (framed.message.position >= cursor_.position && more_batches_follow) return;
    ++cursor_.number;
    if (framed.message.kind == Message::Kind::pruned) continue;
    if (passes_(framed.message.match, framed.message.source)) add(framed);
  }
}

void PageDraft::add(WireMessage framed) {
  framed.end = cursor_;
  bytes_ += encoded_size(framed);
  messages_.push_back(framed);
}

}  // namespace hindsight::feed
