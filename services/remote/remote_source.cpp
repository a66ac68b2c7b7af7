#include "services/remote/remote_source.hpp"

#include <algorithm>
#include <span>

#include "base/error/error.hpp"
#include "schemas/batch_tools/batch_reader.hpp"

namespace hindsight::remote {

class RemoteSource::Cursor final : public replay::EventCursor {
 public:
  Cursor(const RemoteSource& source, Names& names, Seq from)
      : source_(&source), reader_(names), left_(source.listed_.readable), wanted_(from) {}

  const Event* next() override {
    while (!left_.empty() && left_.front().last < wanted_) left_ = left_.subspan(1);
    if (left_.empty()) return nullptr;
    wanted_ = std::max(wanted_, left_.front().first);
    const Event* event = next_sent();
    while (event != nullptr && event->seq < wanted_) event = next_sent();
    if (event == nullptr || event->seq != wanted_) source_->log_->refuse_pruned(source_->match_);
    ++wanted_;
    return event;
  }

 private:
  const Event* next_sent() {
    while (true) {
      try {
        const Event* event = reader_.next();
        while (event == nullptr && !unread_.empty()) {
          reader_.open(unread_.front().batch);
          unread_ = unread_.subspan(1);
          event = reader_.next();
        }
        if (event != nullptr || reply_.page.finished) return event;
      } catch (const Error& error) {
        source_->log_->refuse_malformed(error.what());
      }
      fetch();
    }
  }

  // Many a cursor is opened for one event, so pages start small.
  void fetch() {
    const Seq from = std::max(wanted_, reply_.page.resume);
    page_bytes_ = std::min(4 * page_bytes_, source_->page_bytes_);
    reply_ = source_->log_->ask(
        feed::Verb::read_batches,
        {.match = source_->match_, .source = source_->name(), .from = from, .bytes = page_bytes_});
    if (!reply_.page.finished && reply_.page.resume <= from)
      source_->log_->refuse_malformed("its pages do not move on");
    unread_ = reply_.page.messages;
  }

  const RemoteSource* source_;
  BatchReader reader_;
  std::span<const feed::SeqSpan> left_;  // The first may have been read in part.
  Seq wanted_;
  std::uint32_t page_bytes_ = 4096;
  feed::Reply reply_;
  std::span<const feed::WireMessage> unread_;
};

std::unique_ptr<replay::EventCursor> RemoteSource::read(Names& names, Seq from) const {
  return std::make_unique<Cursor>(*this, names, from);
}

// The stamp of its first event tells it from the log's other sources.
std::string RemoteSource::identity() const {
  return fmt::format("{} remote {}{}", log_->id(), stamp(1), replay::gaps_text(listed_.readable));
}

std::uint64_t RemoteSource::stamp(Seq seq) const {
  return log_->ask(feed::Verb::read_stamp, {.match = match_, .source = name(), .from = seq}).page.stamp;
}

}  // namespace hindsight::remote
