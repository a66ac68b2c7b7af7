#include "services/feed/subscriptions.hpp"

#include <algorithm>

#include "replay/match.hpp"
#include "schemas/error.hpp"
#include "schemas/utf8.hpp"
#include "storage/damage.hpp"
#include "storage/directory.hpp"

namespace hindsight::feed {
namespace {

constexpr std::size_t kMostSubscribers = 1024;
constexpr std::size_t kMostQueuedRequests = 2 * kMostSubscribers;
constexpr std::size_t kMostNameBytes = 128;
constexpr std::size_t kPageBytes = std::size_t{256} << 10U;
constexpr std::size_t kLookupsPerTurn = 1024;
constexpr std::chrono::seconds kLongestHold(1);
constexpr std::chrono::seconds kForgetAfter(60);

}  // namespace

// What a request asks for, and its key may read. It is made anew for each page, so that a change to the
// allow-list holds for subscriptions that are open.
class Subscriptions::Filter {
 public:
  Filter(const Asked& asked, const recorder::Gate& gate)
      : request_(&asked.request),
        list_(gate.allow_list()),
        holder_(list_ ? list_->find(asked.public_key) : nullptr) {}

  bool may_subscribe() const {
    return !list_ || (holder_ != nullptr && holder_->has(recorder::Right::subscribe));
  }
  // Each holder has names of its own, so that none can move another's.
  std::string own_name() const {
    return holder_ != nullptr ? holder_->name + " " + request_->name : request_->name;
  }

  bool passes(std::string_view match, std::string_view source) const {
    const auto names_it = [&](const std::string& name) { return replay::answers_to(source, name); };
    return (request_->matches.empty() ||
            std::ranges::find(request_->matches, match) != request_->matches.end()) &&
           (request_->sources.empty() || std::ranges::any_of(request_->sources, names_it)) &&
           (!list_ || (holder_ != nullptr && holder_->may(recorder::Right::subscribe, match, source)));
  }

 private:
  const FeedRequest* request_;
  std::shared_ptr<const recorder::AllowList> list_;
  const recorder::AllowList::Holder* holder_;
};

Subscriptions::Subscriptions(const std::filesystem::path& log, History& history, FeedStore& store,
                             recorder::Switchboard& switchboard, const recorder::Gate& gate,
                             recorder::Metrics& metrics)
    : log_id_(storage::read_log_id(log)),
      history_(&history),
      store_(&store),
      switchboard_(&switchboard),
      gate_(&gate),
      metrics_(&metrics) {}

void Subscriptions::take(recorder::Request request) {
  std::optional<FeedRequest> decoded = decode_request(request.frames.front());
  if (!decoded) return refuse(request.peer, 0, "the request is malformed, or larger than 64 KiB", false);
  const std::scoped_lock lock(mutex_);
  if (queue_.size() == kMostQueuedRequests) return refuse(request.peer, decoded->id, "it is too busy", true);
  queue_.push_back({std::move(request.peer), std::move(request.public_key), std::move(*decoded)});
}

bool Subscriptions::serve(std::optional<Position> settled) {
  std::vector<Asked> taken;
  {
    const std::scoped_lock lock(mutex_);
    taken.swap(queue_);
  }
  const auto attempt = [this](const Asked& asked, const auto& work) {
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
  for (const Asked& asked : taken) attempt(asked, [&] { handle(asked, settled.has_value()); });
  bool more = false;
  for (auto& entry : peers_) {
    Peer& peer = entry.second;
    if (peer.fetch && !attempt(*peer.fetch, [&] { more = fill_page(peer, settled.value_or(0)) || more; }))
      peer.fetch.reset();
  }
  report_lag();
  return more;
}

std::string Subscriptions::objection_to(const Asked& asked, const Filter& filter, bool verifying) {
  const FeedRequest& request = asked.request;
  if (request.version != kProtocolVersion || request.verb > Verb::acknowledge) {
    return fmt::format("it uses protocol {}, and this build speaks protocol {}", request.version,
                       kProtocolVersion);
  }
  if (!filter.may_subscribe()) return "this key may not subscribe";
  if (request.name.size() > kMostNameBytes || !is_utf8(request.name))
    return fmt::format("a name is UTF-8 text of at most {} bytes", kMostNameBytes);
  if (request.findings && !verifying) return "there are no findings, since it runs with --no-verify";
  if (request.verb != Verb::open && request.log != log_id_) return "it now serves another log";
  if (request.verb != Verb::open && !request.cursor) return "the request has no cursor";
  if (request.verb == Verb::acknowledge && request.name.empty()) return "only a name can acknowledge";
  if (request.cursor && request.cursor->position > history_->size()) {
    return fmt::format("position {} is past the end of the log, whose next is {}", request.cursor->position,
                       history_->size());
  }
  return {};
}

void Subscriptions::handle(const Asked& asked, bool verifying) {
  const FeedRequest& request = asked.request;
  const Filter filter(asked, *gate_);
  if (std::string objection = objection_to(asked, filter, verifying); !objection.empty())
    return refuse(asked.peer, request.id, std::move(objection), false);
  if (request.verb == Verb::open)
    return send(asked.peer, {.id = request.id, .cursor = starting_cursor(request, filter.own_name())});
  if (request.verb == Verb::acknowledge) {
    store_->set_cursor(filter.own_name(), *request.cursor);
    return send(asked.peer, {.id = request.id, .cursor = *request.cursor});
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
  peer.position = request.cursor->position;
}

Cursor Subscriptions::starting_cursor(const FeedRequest& request, const std::string& name) {
  if (const auto stored = request.name.empty() ? std::nullopt : store_->cursor(name)) return *stored;
  const Position position = request.cursor ? request.cursor->position : history_->size();
  const Cursor cursor{position, store_->first_from(position)};
  if (!request.name.empty()) store_->set_cursor(name, cursor);
  return cursor;
}

// A finding is sent only once the cursor is past the events that showed it.
bool Subscriptions::fill_page(Peer& peer, Position settled) {
  const Filter filter(*peer.fetch, *gate_);
  FeedRequest& request = peer.fetch->request;
  Cursor& cursor = *request.cursor;
  const Position end = request.follow ? history_->size() : std::min(request.until, history_->size());
  std::vector<std::string> messages;
  std::size_t bytes = 0;
  std::size_t lookups = 0;
  const auto has_room = [&] { return bytes < kPageBytes && lookups < kLookupsPerTurn; };
  const auto add = [&](std::string message) { bytes += messages.emplace_back(std::move(message)).size(); };

  if (!request.events) cursor.position = std::max(cursor.position, end);
  const std::uint64_t announced = request.findings ? store_->count() : 0;
  const auto add_findings = [&] {
    for (; cursor.number < announced && has_room(); ++cursor.number, ++lookups) {
      std::string stored = store_->message(cursor.number);
      const Message message = decode_message(stored).message;
      if (message.position >= cursor.position && (request.follow || cursor.position < end)) return;
      if (filter.passes(message.match, message.source)) add(std::move(stored));
    }
  };
  const History::Wanted wanted = [&](const storage::Envelope& envelope) {
    return filter.passes(envelope.match, envelope.source);
  };
  add_findings();
  for (; cursor.position < end && has_room(); ++cursor.position, ++lookups) {
    if (const auto entry = history_->at(cursor.position, wanted)) add(encode_entry(*entry));
  }
  add_findings();

  const bool finished = !request.follow && cursor.position >= end && cursor.number >= announced &&
                        (!request.findings || settled >= end);
  if (messages.empty() && !finished && Clock::now() - peer.asked_at < kLongestHold) {
    peer.position = cursor.position;
    return !has_room();
  }
  peer.token = tokens_();
  send(peer.fetch->peer, {.id = request.id, .token = peer.token, .cursor = cursor, .finished = finished},
       std::move(messages));
  peer.finished = finished;
  peer.fetch.reset();
  return false;
}

void Subscriptions::refuse(const std::string& peer, std::uint64_t id, std::string reason, bool passing) {
  metrics_->count_refusal("subscription");
  switchboard_->post([switchboard = switchboard_, peer,
                      frame = encode(Page{.id = id, .refusal = std::move(reason), .passing = passing})] {
    switchboard->reply(peer, {&frame, 1});
  });
}

void Subscriptions::send(const std::string& peer, Page page, std::vector<std::string> messages) {
  page.log = log_id_;
  page.size = history_->size();
  messages.insert(messages.begin(), encode(page));
  switchboard_->post(
      [switchboard = switchboard_, peer, frames = std::move(messages)] { switchboard->reply(peer, frames); });
}

void Subscriptions::report_lag() {
  const Clock::time_point now = Clock::now();
  if (now < report_at_) return;
  report_at_ = now + std::chrono::milliseconds(250);
  std::erase_if(peers_, [&](const auto& entry) { return now - entry.second.asked_at > kForgetAfter; });
  // A name that has connected again leaves its old connection behind, further back.
  std::map<std::string, std::uint64_t> lags;
  for (const auto& [connection, peer] : peers_) {
    if (peer.finished) continue;
    const std::uint64_t lag = history_->size() - peer.position;
    std::uint64_t& least = lags.try_emplace(peer.label, lag).first->second;
    least = std::min(least, lag);
  }
  metrics_->set_subscriber_lags(lags);
}

}  // namespace hindsight::feed
