#include "services/feed/subscriptions.hpp"

#include <algorithm>

#include "base/text/utf8.hpp"
#include "replay/match/match.hpp"
#include "services/feed/page_draft.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::feed {
namespace {

constexpr std::size_t kMostQueuedRequests = 2 * kMostSubscribers;
constexpr std::size_t kMostNameBytes = 128;
// Each page costs the thread that ingest runs on a request and a reply. So a subscriber that has caught up
// lets batches gather this long for each other one that waits, and together they take 4,000 pages a second.
constexpr std::chrono::microseconds kGatheringPerSubscriber(250);
constexpr std::chrono::seconds kLongestHold(1);
constexpr std::chrono::seconds kForgetAfter(60);

bool asks_for(const FeedRequest& request, std::string_view match, std::string_view source) {
  const auto names_it = [&](const std::string& name) { return replay::answers_to(source, name); };
  return (request.matches.empty() || std::ranges::find(request.matches, match) != request.matches.end()) &&
         (request.sources.empty() || std::ranges::any_of(request.sources, names_it));
}

const std::string& name_or_group(const FeedRequest& request) {
  return request.group.empty() ? request.name : request.group;
}

void check_names(const FeedRequest& request) {
  if (!request.name.empty() && !request.group.empty()) throw Refusal("give a name or a group, not both");
  if (name_or_group(request).size() > kMostNameBytes || !is_utf8(name_or_group(request)))
    throw Refusal("a name is UTF-8 text of at most {} bytes", kMostNameBytes);
}

void check_member(const FeedRequest& request) {
  if (request.member == 0) throw Refusal("a member of a group needs an id");
  if (request.lease < std::chrono::milliseconds(100) || request.lease > std::chrono::hours(1))
    throw Refusal("a lease is from 0.1 s to an hour");
  if (!request.follow)
    throw Refusal("a member of a group must follow, since it may be handed another's work");
}

}  // namespace

Subscriptions::Subscriptions(const std::filesystem::path& log, storage::History& history, FeedStore& store,
                             const Replies& replies, const net::AccessControl& access, Metrics& metrics)
    : log_id_(storage::read_log_id(log)),
      history_(&history),
      store_(&store),
      marks_(history, store),
      groups_(store, marks_),
      replies_(&replies),
      access_(&access),
      metrics_(&metrics) {}

void Subscriptions::take(PeerRequest asked) {
  const std::scoped_lock lock(mutex_);
  if (queue_.size() == kMostQueuedRequests)
    return replies_->refuse(asked.peer, asked.request.id, "it is too busy", true);
  queue_.push_back(std::move(asked));
}

bool Subscriptions::serve(std::optional<storage::Position> checked_end) {
  // Leases are judged as of now, so that this thread's own delays are held against nobody.
  const Clock::time_point began = Clock::now();
  std::vector<PeerRequest> taken;
  {
    const std::scoped_lock lock(mutex_);
    taken.swap(queue_);
  }
  for (const PeerRequest& asked : taken)
    replies_->attempt(asked, [&] { handle(asked, checked_end.has_value()); });
  const auto waiting =
      std::ranges::count_if(peers_, [](const auto& entry) { return entry.second.fetch.has_value(); });
  const Clock::time_point gathered_since = Clock::now() - (waiting - 1) * kGatheringPerSubscriber;
  bool more = false;
  for (auto& entry : peers_) {
    Peer& peer = entry.second;
    if (!peer.fetch || peer.caught_up_at > gathered_since) continue;
    if (!replies_->attempt(
            *peer.fetch, [&] { more = fill_page(peer, checked_end.value_or(storage::Position{})) || more; }))
      peer.fetch.reset();
  }
  report_lag();
  groups_.expire(began);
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

void Subscriptions::check_subscription(const FeedRequest& request, bool verifying) {
  if (!request.group.empty()) check_member(request);
  if (request.findings && !verifying) throw Refusal("there are no findings, since it runs with --no-verify");
  if (request.verb != Verb::open && request.log != identity_for(request)) {
    throw Refusal(request.log.starts_with(log_id_) ? "its findings have been made afresh, so subscribe again"
                                                   : "it now serves another log");
  }
  if (request.verb != Verb::open && !request.cursor) throw Refusal("the request has no cursor");
  if (request.verb == Verb::acknowledge && name_or_group(request).empty())
    throw Refusal("only a name or a group can acknowledge");
  if (!marks_.holds(request.mark)) {
    throw Refusal(
        "its log no longer has all that it sent, as after a restore; subscribe again, from a position that "
        "the "
        "backup has");
  }
  const Cursor cursor = request.cursor.value_or(Cursor());
  if ((request.findings || !request.group.empty()) && request.verb != Verb::open &&
      cursor.number > (request.findings ? store_->count() : 0))
    throw Refusal("finding number {} is past the last", cursor.number);
  if (cursor.position > history_->size())
    throw Refusal("position {} is past the end of the log, whose next is {}", cursor.position,
                  history_->size());
}

void Subscriptions::handle(const PeerRequest& asked, bool verifying) {
  const FeedRequest& request = asked.request;
  const ReadingRights rights(asked.public_key, *access_);
  if (!rights.may_subscribe()) throw Refusal("this key may not subscribe");
  check_names(request);
  if (request.verb > Verb::acknowledge) {
    Page page = manage(request, rights);
    page.id = request.id;
    page.cursor = {history_->size(), store_->count()};
    return replies_->send(asked.peer, page);
  }
  check_subscription(request, verifying);
  const std::string name = rights.own(name_or_group(request));
  if (request.verb == Verb::open) return answer(asked, {.cursor = open(request, name)});
  if (request.verb == Verb::fetch) return queue_fetch(asked, name);
  acknowledge(request, name);
  answer(asked, {.cursor = *request.cursor});
}

// Serves the verbs that need no cursor.
Page Subscriptions::manage(const FeedRequest& request, const ReadingRights& rights) {
  constexpr std::size_t kNamesPerPage = 256;
  const std::string name = rights.own(name_or_group(request));
  Page page;
  if (request.verb == Verb::list_names) {
    page.names = store_->places(rights.own({}), request.query.after, kNamesPerPage);
  } else if (request.verb == Verb::list_groups) {
    page.names = groups_.list(rights.own({}), request.query.after, kNamesPerPage);
  } else if (request.verb == Verb::keep_alive) {
    groups_.keep_alive(name, request.member);
  } else if (request.verb == Verb::leave) {
    groups_.leave(name, request.member);
  } else if (!request.group.empty()) {
    groups_.forget(name);
  } else if (store_->place(name)) {
    store_->forget_place(name);
  } else {
    throw Refusal("there is no such name");
  }
  page.finished = page.names.size() < kNamesPerPage;
  return page;
}

Cursor Subscriptions::open(const FeedRequest& request, const std::string& name) {
  if (!request.group.empty() && groups_.exists(name)) return groups_.open(name, request);
  if (const auto stored = request.name.empty() ? std::nullopt : store_->place(name)) {
    if (stored->cursor.position > history_->size() || !marks_.holds(stored->mark))
      marks_.refuse_other_history();
    return stored->cursor;
  }
  const storage::Position position{request.cursor ? request.cursor->position : history_->size()};
  // A name may go on to ask for findings, which a group cannot.
  const bool counts_findings = request.findings || !request.name.empty();
  const Cursor cursor{to_number(position), counts_findings ? store_->first_from(position) : 0};
  // A named subscription's start is synced. If it were lost, the name would start at a later end, and skip
  // what came between.
  if (!request.name.empty()) store_->set_place(name, {cursor, mark_for(request, cursor)}, true);
  if (request.group.empty()) return cursor;
  groups_.create(name, request, cursor);
  return groups_.open(name, request);
}

void Subscriptions::acknowledge(const FeedRequest& request, const std::string& name) {
  if (!request.group.empty()) return groups_.acknowledge(name, request);
  store_->set_place(name, {*request.cursor, mark_for(request, *request.cursor)}, false);
}

void Subscriptions::queue_fetch(const PeerRequest& asked, const std::string& name) {
  const FeedRequest& request = asked.request;
  if (!peers_.contains(asked.peer)) {
    if (peers_.size() == kMostSubscribers) throw Error("it has {} subscribers already", kMostSubscribers);
    peers_[asked.peer] = {.label = name_or_group(request).empty() ? fmt::format("#{}", ++connections_) : name,
                          .token = request.token};
  }
  Peer& peer = peers_[asked.peer];
  if (request.token != peer.token) throw Refusal("the token is not the last page's");
  if (!request.group.empty()) {
    // What an earlier connection of this member still waits for would never reach it.
    for (auto& [connection, other] : peers_) {
      if (other.fetch && other.label == name && other.fetch->request.member == request.member)
        other.fetch.reset();
    }
    groups_.note_fetch(name, request);
  }
  peer.fetch = asked;
  peer.asked_at = Clock::now();
  peer.position = storage::Position{request.cursor->position};
}

bool Subscriptions::fill_page(Peer& peer, storage::Position checked_end) {
  const ReadingRights rights(peer.fetch->public_key, *access_);
  if (!rights.may_subscribe()) throw Refusal("this key may not subscribe");
  FeedRequest& request = peer.fetch->request;
  Group* group = request.group.empty() ? nullptr : &groups_.deal(rights.own(request.group), request);
  if (group != nullptr) {
    if (const std::optional<Cursor> start = group->start_for(request.member)) {
      request.cursor = start;
      request.epoch = group->epoch_of(request.member);
    }
  }
  const auto passes = [&](std::string_view match, std::string_view source) {
    return asks_for(request, match, source) && rights.may_read(match, source) &&
           (group == nullptr || group->owns(request.member, match));
  };
  const PageDraft draft(request, passes, *history_, *store_);
  std::vector<WireMessage> messages = draft.messages();
  if (group != nullptr)
    std::erase_if(messages, [&](const WireMessage& framed) { return !group->send(framed); });
  const Clock::time_point now = Clock::now();
  if (draft.cursor() != request.cursor && !draft.is_full()) peer.caught_up_at = now;
  const bool finished = draft.is_last(checked_end);
  if (messages.empty()) {
    request.cursor = draft.cursor();
    peer.position = storage::Position{draft.cursor().position};
    if (group != nullptr) group->note_received(request.member, request.epoch, draft.cursor());
  }
  if (group != nullptr) peer.position = storage::Position{group->least_acknowledged().position};
  if (messages.empty() && !finished && now - peer.asked_at < kLongestHold) return draft.is_full();
  peer.token = tokens_();
  answer(*peer.fetch, {.token = peer.token,
                       .cursor = draft.cursor(),
                       .finished = finished,
                       .messages = std::move(messages),
                       .epoch = request.epoch});
  peer.finished = finished;
  peer.fetch.reset();
  return false;
}

void Subscriptions::answer(const PeerRequest& asked, Page page) {
  page.id = asked.request.id;
  page.log = identity_for(asked.request);
  page.size = history_->size();
  page.mark = mark_for(asked.request, page.cursor);
  replies_->send(asked.peer, page);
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
