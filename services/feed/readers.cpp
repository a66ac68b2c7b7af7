#include "services/feed/readers.hpp"

#include <algorithm>

#include "services/feed/log_queries.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::feed {

Readers::Readers(const std::filesystem::path& log, const storage::Tail& tail, FeedStore& store,
                 const Replies& replies, const net::AccessControl& access)
    : log_id_(storage::read_log_id(log)),
      history_(log, tail),
      marks_(history_, store),
      replies_(&replies),
      access_(&access) {}

void Readers::take(PeerRequest asked) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(queue_, asked.peer, &PeerRequest::peer) != queue_.end())
    return replies_->refuse(asked.peer, asked.request.id, "an earlier request is still waiting", true);
  if (queue_.size() == kMostSubscribers)
    return replies_->refuse(asked.peer, asked.request.id, "it is too busy", true);
  queue_.push_back(std::move(asked));
}

bool Readers::serve() {
  history_.close_if_idle();
  std::unique_lock lock(mutex_);
  if (queue_.empty()) return false;
  const PeerRequest asked = std::move(queue_.front());
  queue_.pop_front();
  lock.unlock();
  replies_->attempt(asked, [&] { answer(asked); });
  return true;
}

// Commands come and go too quickly for those that have gone to keep others out. So when there is no room, the
// connection that has been quiet for longest is forgotten, and may start afresh.
Readers::Reader& Readers::admit(const PeerRequest& asked) {
  if (readers_.size() == kMostSubscribers && !readers_.contains(asked.peer)) {
    readers_.erase(
        std::ranges::min_element(readers_, {}, [](const auto& entry) { return entry.second.asked_at; }));
  }
  Reader& reader = readers_.try_emplace(asked.peer, Reader{asked.request.token}).first->second;
  reader.asked_at = Clock::now();
  if (asked.request.token != reader.token) throw Refusal("the token is not the last page's");
  return reader;
}

void Readers::answer(const PeerRequest& asked) {
  const FeedRequest& request = asked.request;
  const ReadingRights rights(asked.public_key, *access_);
  if (!rights.may_subscribe()) throw Refusal("this key may not subscribe");
  Reader& reader = admit(asked);
  if (request.log != log_id_) throw Refusal("it now serves another log");
  if (request.until > history_.size() || (request.mark != reader.mark && !marks_.holds(request.mark)))
    throw Refusal("its log no longer has all that it had when reading began, as after a restore");
  reader.mark = request.mark;
  std::optional<LogQuery> query;
  if (request.until != 0)
    query.emplace(request, rights, history_.view_through(storage::Position{request.until - 1}));
  Page page = query ? query->answer() : Page{.finished = true};
  page.id = request.id;
  page.token = reader.token = tokens_() | 1U;
  replies_->send(asked.peer, page);
}

}  // namespace hindsight::feed
