#include "services/feed/subscriptions.hpp"

#include <algorithm>

#include "base/error/error.hpp"
#include "base/text/utf8.hpp"
#include "replay/match/match.hpp"
#include "services/feed/page_draft.hpp"
#include "services/net/listen/protocol_version.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::feed {
namespace {

constexpr std::size_t kMostSubscribers = 1024;
constexpr std::size_t kMostQueuedRequests = 2 * kMostSubscribers;
constexpr std::size_t kMostNameBytes = 128;
// Each page costs the thread that ingest runs on a request and a reply. So a subscriber that has caught up
// lets batches gather this long for each other one that waits, and together they take 4,000 pages a second.
constexpr std::chrono::microseconds kGatheringPerSubscriber(250);
constexpr std::chrono::seconds kLongestHold(1);
constexpr std::chrono::seconds kForgetAfter(60);

}  // namespace

// What a request asks for, and its key may read. It is made anew for each page, so that a change to the
// allow-list holds for subscriptions that are open.
class Subscriptions::Filter {
 public:
  Filter(const PeerRequest& asked, const net::AccessControl& access)
      : request_(&asked.request),
        list_(access.allow_list()),
        holder_(list_ ? list_->find(asked.public_key) : nullptr) {}

  bool may_subscribe() const { return !list_ || (holder_ != nullptr && holder_->has(net::Right::subscribe)); }
  // A subscription's name is kept under its key's holder, so that no holder can move another's cursor.
  std::string own_name() const {
    return holder_ != nullptr ? holder_->name + " " + request_->name : request_->name;
  }

  bool passes(std::string_view match, std::string_view source) const {
    const auto names_it = [&](const std::string& name) { return replay::answers_to(source, name); };
    return (request_->matches.empty() ||
            std::ranges::find(request_->matches, match) != request_->matches.end()) &&
           (request_->sources.empty() || std::ranges::any_of(request_->sources, names_it)) &&
           (!list_ || (holder_ != nullptr && holder_->may(net::Right::subscribe, match, source)));
  }

 private:
  const FeedRequest* request_;
  std::shared_ptr<const net::AllowList> list_;
  const net::AllowList::Holder* holder_;
};

Subscriptions::Subscriptions(const std::filesystem::path& log, storage::History& history, FeedStore& store,
                             net::Router& router, const net::AccessControl& access, Metrics& metrics)
    : log_id_(storage::read_log_id(log)),
      history_(&history),
      store_(&store),
      marks_(history, store),
      router_(&router),
      access_(&access),
      metrics_(&metrics) {}

void Subscriptions::take(net::Request request) {
  std::optional<FeedRequest> decoded = decode_request(request.frames.front());
  if (!decoded) return refuse(request.peer, 0, "the request is malformed, or larger than 64 KiB", false);
  const std::scoped_lock lock(mutex_);
  if (queue_.size() == kMostQueuedRequests) return refuse(request.peer, decoded->id, "it is too busy", true);
  queue_.push_back({std::move(request.peer), std::move(request.public_key), std::move(*decoded)});
}

bool Subscriptions::serve(std::optional<storage::Position> checked_end) {
  std::vector<PeerRequest> taken;
  {
    const std::scoped_lock lock(mutex_);
    taken.swap(queue_);
  }
  const auto attempt = [this](const PeerRequest& asked, const auto& work) {
    try {
      work();
      return true;
    } catch (const storage::Damage& damage) {
      refuse(asked.peer, asked.request.id, damage.what(), false);
    } catch (const std::exception& error) {
      refuse(asked.peer, asked.request.id, error.what(), true);
    }
    return false;
  };
  for (const PeerRequest& asked : taken) attempt(asked, [&] { handle(asked, checked_end.has_value()); });
  const auto waiting =
      std::ranges::count_if(peers_, [](const auto& entry) { return entry.second.fetch.has_value(); });
  const Clock::time_point gathered_since = Clock::now() - (waiting - 1) * kGatheringPerSubscriber;
  bool more = false;
  for (auto& entry : peers_) {
    Peer& peer = entry.second;
    if (!peer.fetch || peer.caught_up_at > gathered_since) continue;
    if (!attempt(*peer.fetch,
                 [&] { more = fill_page(peer, checked_end.value_or(storage::Position{})) || more; }))
      peer.fetch.reset();
  }
  report_lag();
  return more;
}

// Names the log, and the store of findings, in which a request's cursor is valid.
std::string Subscriptions::identity_for(const FeedRequest& request) {
  return request.findings ? log_id_ + " " + store_->id() : log_id_;
}

// A subscriber to events alone must not depend on the store of findings.
std::string Subscriptions::mark_for(const FeedRequest& request, Cursor cursor) const {
  return marks_.mark_of({cursor.position, request.findings ? cursor.number : 0});
}

std::string Subscriptions::objection_to(const PeerRequest& asked, const Filter& filter, bool verifying) {
  const FeedRequest& request = asked.request;
  if (request.version != kProtocolVersion || request.verb > Verb::acknowledge) {
    return net::wrong_protocol(request.version, kProtocolVersion);
  }
  if (!filter.may_subscribe()) return "this key may not subscribe";
  if (request.name.size() > kMostNameBytes || !is_utf8(request.name))
    return fmt::format("a name is UTF-8 text of at most {} bytes", kMostNameBytes);
  if (request.findings && !verifying) return "there are no findings, since it runs with --no-verify";
  if (request.verb != Verb::open && request.log != identity_for(request)) {
    return request.log.starts_with(log_id_) ? "its findings have been made afresh, so subscribe again"
                                            : "it now serves another log";
  }
  if (request.verb != Verb::open && !request.cursor) return "the request has no cursor";
  if (request.verb == Verb::acknowledge && request.name.empty()) return "only a name can acknowledge";
  if (!marks_.holds(request.mark)) {
    return "its log no longer has all that it sent, as after a restore; subscribe again, from a position "
           "that the backup has";
  }
  if (request.findings && request.verb != Verb::open && request.cursor->number > store_->count())
    return fmt::format("finding number {} is past the last", request.cursor->number);
  if (request.cursor && request.cursor->position > history_->size()) {
    return fmt::format("position {} is past the end of the log, whose next is {}", request.cursor->position,
                       history_->size());
  }
  return {};
}

void Subscriptions::handle(const PeerRequest& asked, bool verifying) {
  const FeedRequest& request = asked.request;
  const Filter filter(asked, *access_);
  if (std::string objection = objection_to(asked, filter, verifying); !objection.empty())
    return refuse(asked.peer, request.id, std::move(objection), false);
  if (request.verb == Verb::open)
    return answer(asked, {.cursor = starting_cursor(request, filter.own_name())});
  if (request.verb == Verb::acknowledge) {
    store_->set_place(filter.own_name(), {*request.cursor, mark_for(request, *request.cursor)}, false);
    return answer(asked, {.cursor = *request.cursor});
  }
  if (!peers_.contains(asked.peer)) {
    if (peers_.size() == kMostSubscribers)
      return refuse(asked.peer, request.id, fmt::format("it has {} subscribers already", kMostSubscribers),
                    true);
    peers_[asked.peer] = {
        .label = request.name.empty() ? fmt::format("#{}", ++connections_) : filter.own_name(),
        .token = request.token};
  }
  Peer& peer = peers_[asked.peer];
  if (request.token != peer.token)
    return refuse(asked.peer, request.id, "the token is not the last page's", false);
  peer.fetch = asked;
  peer.asked_at = Clock::now();
  peer.position = storage::Position{request.cursor->position};
}

Cursor Subscriptions::starting_cursor(const FeedRequest& request, const std::string& name) {
  if (const auto stored = request.name.empty() ? std::nullopt : store_->place(name)) {
    if (stored->cursor.position > history_->size() || !marks_.holds(stored->mark))
      store_->refuse_damaged("it is of another history than the log, as when only the log was restored");
    return stored->cursor;
  }
  const storage::Position position{request.cursor ? request.cursor->position : history_->size()};
  if (request.name.empty() && !request.findings) return {to_number(position), 0};
  const Cursor cursor{to_number(position), store_->first_from(position)};
  // A named subscription's start is synced. If it were lost, the name would start at a later end, and skip
  // what came between.
  if (!request.name.empty()) store_->set_place(name, {cursor, mark_for(request, cursor)}, true);
  return cursor;
}

bool Subscriptions::fill_page(Peer& peer, storage::Position checked_end) {
  const Filter filter(*peer.fetch, *access_);
  FeedRequest& request = peer.fetch->request;
  const PageDraft draft(request, std::bind_front(&Filter::passes, &filter), *history_, *store_);
  const Clock::time_point now = Clock::now();
  if (draft.cursor() != request.cursor && !draft.is_full()) peer.caught_up_at = now;
  const bool finished = draft.is_last(checked_end);
  if (draft.messages().empty() && !finished && now - peer.asked_at < kLongestHold) {
    request.cursor = draft.cursor();
    peer.position = storage::Position{draft.cursor().position};
    return draft.is_full();
  }
  peer.token = tokens_();
  answer(*peer.fetch,
         {.token = peer.token, .cursor = draft.cursor(), .finished = finished, .messages = draft.messages()});
  peer.finished = finished;
  peer.fetch.reset();
  return false;
}

void Subscriptions::refuse(const std::string& peer, std::uint64_t id, std::string reason, bool passing) {
  metrics_->count_refusal("subscription", {});
  send(peer, {.id = id, .refusal = std::move(reason), .passing = passing});
}

void Subscriptions::answer(const PeerRequest& asked, Page page) {
  page.id = asked.request.id;
  page.log = identity_for(asked.request);
  page.size = history_->size();
  page.mark = mark_for(asked.request, page.cursor);
  send(asked.peer, page);
}

void Subscriptions::send(const std::string& peer, const Page& page) {
  router_->post([router = router_, peer, frame = encode(page)] { router->reply(peer, frame); });
}

void Subscriptions::report_lag() {
  const Clock::time_point now = Clock::now();
  if (now < report_at_) return;
  report_at_ = now + std::chrono::milliseconds(250);
  std::erase_if(peers_, [&](const auto& entry) { return now - entry.second.asked_at > kForgetAfter; });
  // A subscriber that has reconnected also has an old connection that lags, so each name gets its least lag.
  std::map<std::string, std::uint64_t> lags;
  for (const auto& [connection, peer] : peers_) {
    if (peer.finished) continue;
    const std::uint64_t lag = history_->end() - peer.position;
    std::uint64_t& least = lags.try_emplace(peer.label, lag).first->second;
    least = std::min(least, lag);
  }
  metrics_->set_subscriber_lags(lags);
}

}  // namespace hindsight::feed
