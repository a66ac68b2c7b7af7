#include <algorithm>
#include <random>
#include <utility>

#include <hindsight/subscriber.hpp>

#include "base/error/error.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/events/event_store.hpp"
#include "services/subscriber/membership.hpp"

namespace hindsight {
namespace {

using std::chrono::milliseconds;

std::uint64_t new_member_id() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>(1)(random);
}

// Makes all of a batch's events readable at once.
class BatchEvents {
 public:
  // They are valid until the next call.
  std::span<const Event> read(std::string_view batch) {
    constexpr std::size_t kNamesKept = 4096;
    if (names_.size() > kNamesKept) names_ = Names();
    store_ = EventStore();
    events_.clear();
    reader_.open(batch);
    while (const Event* event = reader_.next()) events_.push_back(store_.keep(*event));
    return events_;
  }

 private:
  Names names_;
  BatchReader reader_{names_};
  EventStore store_;
  std::vector<Event> events_;
};

}  // namespace

// Every request says all that the recorder needs to know, so after any trouble it is simply sent again.
class Subscriber::Session {
 public:
  explicit Session(SubscriberOptions options)
      : options_(std::move(options)), keys_(feed::keys_of(options_.credentials)), connection_(keys_) {
    // The recorder refuses a lease that is out of range, but the wire has only 32 bits for it.
    options_.lease = std::clamp<milliseconds>(options_.lease, milliseconds(0), std::chrono::days(1));
    reconnect();
    opening_.wanted = true;
    while (opening_.wanted) work(kLongestWait);
    if (is_member()) membership_.emplace(options_.endpoint, keys_, request_for(feed::Verb::keep_alive, {}));
  }

  const Message* next(milliseconds timeout) {
    const Clock::time_point deadline = deadline_after(timeout);
    // Only a share with nothing unacknowledged can move to another member. So one that drains a page with no
    // timeout gets the chance to acknowledge it before the next is asked for.
    if (std::exchange(has_ended_page_, false) && is_member() && timeout <= milliseconds(0)) return nullptr;
    while (unread_.empty() && !last_page_) {
      fetching_.wanted = true;
      work(time_until(deadline));
      if (unread_.empty() && Clock::now() >= deadline) break;
    }
    return unread_.empty() ? nullptr : &take_message();
  }

  bool finished() const { return last_page_ && unread_.empty(); }

  bool acknowledge(milliseconds timeout) {
    if (options_.name.empty() && !is_member())
      throw Error("only a subscription with a name or a group can acknowledge");
    const Clock::time_point deadline = deadline_after(timeout);
    to_acknowledge_ = given_;
    acknowledging_ = {.wanted = true};
    do {
      work(time_until(deadline));
    } while (acknowledging_.wanted && Clock::now() < deadline);
    return !acknowledging_.wanted;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct PendingRequest {
    bool wanted = false;
    std::uint64_t id = 0;  // 0 until it is sent on this connection.
  };

  // A member's cursor means something only together with the epoch of its page.
  struct Place {
    std::optional<feed::Cursor> cursor{};
    std::uint64_t epoch = 0;
  };

  static constexpr milliseconds kLongestWait{100};
  // A recorder answers within a second, so this much silence is a dead connection.
  static constexpr milliseconds kLongestSilence{15'000};

  static milliseconds time_until(Clock::time_point deadline) {
    return std::clamp(std::chrono::ceil<milliseconds>(deadline - Clock::now()), milliseconds(0),
                      kLongestWait);
  }

  static Clock::time_point deadline_after(milliseconds timeout) {
    return Clock::now() + std::min<milliseconds>(timeout, std::chrono::years(1));
  }

  bool is_member() const { return !options_.group.empty(); }

  void reconnect() {
    if (!connection_.open(options_.endpoint)) throw Error(connection_.problem());
    opening_.id = fetching_.id = acknowledging_.id = 0;
    unanswered_for_ = {};
  }

  // Silence is counted only in here, so that a caller's pause is not held against the recorder.
  void work(milliseconds wait) {
    const Clock::time_point start = Clock::now();
    if (connection_.is_up() && start >= ask_again_at_) {
      send(opening_, feed::Verb::open, options_.from ? Place{feed::Cursor{*options_.from}} : Place());
      send(fetching_, feed::Verb::fetch, fetched_);
      send(acknowledging_, feed::Verb::acknowledge, to_acknowledge_);
    }
    const bool was_up = connection_.is_up();
    const bool held = connection_.wait(wait);
    const auto waited = std::min<Clock::duration>(Clock::now() - start, 2 * kLongestWait);
    unanswered_for_ += waited;
    away_for_ += waited;
    while (auto frames = connection_.receive()) take_page(std::move(frames->front()));
    if (!held) note_problem(connection_.problem());
    if ((!held && was_up) || unanswered_for_ > kLongestSilence) reconnect();
    if ((opening_.wanted || !options_.follow) && away_for_ > options_.patience) {
      throw Error(problem_.empty() ? options_.endpoint + " does not answer subscribers" : problem_);
    }
  }

  feed::FeedRequest request_for(feed::Verb verb, Place place) {
    return {.version = is_member() ? feed::kExtendedProtocolVersion : feed::kProtocolVersion,
            .id = ++last_id_,
            .verb = verb,
            .name = options_.name,
            .cursor = place.cursor,
            .log = log_,
            .token = token_,
            .events = options_.events,
            .findings = options_.findings,
            .matches = options_.matches,
            .sources = options_.sources,
            .follow = options_.follow,
            .until = until_,
            .mark = mark_,
            .group = options_.group,
            .member = is_member() ? member_ : 0,
            .lease = is_member() ? options_.lease : milliseconds(0),
            .epoch = place.epoch};
  }

  void send(PendingRequest& pending, feed::Verb verb, Place place) {
    if (!pending.wanted || pending.id != 0) return;
    const feed::FeedRequest request = request_for(verb, place);
    if (connection_.send({feed::encode(request)})) pending.id = request.id;
  }

  void note_problem(const std::string& problem) {
    const bool is_news = std::exchange(problem_, problem).empty();
    if (is_news && !opening_.wanted && options_.on_problem) options_.on_problem(problem);
  }

  void take_page(std::string frame) {
    std::optional<feed::Page> page = feed::decode_page(frame);
    if (!page) throw Error("{} does not serve subscriptions", options_.endpoint);
    unanswered_for_ = {};
    if (!page->refusal.empty()) {
      const std::string problem = feed::refusal_text(options_.endpoint, "the subscription", *page);
      if (!page->passing) throw Error(problem);
      note_problem(problem);
      ask_again_at_ = Clock::now() + milliseconds(500);
      for (PendingRequest* pending : {&opening_, &fetching_, &acknowledging_}) {
        if (pending->id == page->id) pending->id = 0;
      }
      return;
    }
    away_for_ = {};
    problem_.clear();
    if (page->id == opening_.id) {
      opening_ = {};
      log_ = page->log;
      until_ = page->size;
      mark_ = page->mark;
      given_ = fetched_ = {page->cursor, page->epoch};
    } else if (page->id == fetching_.id) {
      fetching_ = {};
      token_ = page->token;
      mark_ = page->mark;
      fetched_ = {page->cursor, page->epoch};
      last_page_ = page->finished;
      frame_ = std::move(frame);  // Its bytes stay where the messages point.
      messages_ = std::move(page->messages);
      unread_ = messages_;
      if (unread_.empty()) given_ = fetched_;
    } else if (page->id == acknowledging_.id) {
      acknowledging_ = {};
    }
  }

  const Message& take_message() {
    feed::WireMessage& framed = unread_.front();
    if (framed.message.kind == Message::Kind::events)
      framed.message.events = batch_events_.read(framed.batch);
    unread_ = unread_.subspan(1);
    given_ = unread_.empty() ? fetched_ : Place{framed.end, fetched_.epoch};
    has_ended_page_ = unread_.empty();
    return framed.message;
  }

  SubscriberOptions options_;
  curve::ClientKeys keys_;
  Connection connection_;
  std::uint64_t member_ = new_member_id();
  std::optional<feed::Membership> membership_;
  PendingRequest opening_;
  PendingRequest fetching_;
  PendingRequest acknowledging_;
  std::uint64_t last_id_ = 0;
  Clock::duration unanswered_for_{};
  Clock::duration away_for_{};
  Clock::time_point ask_again_at_;
  std::string problem_;

  std::string log_;
  std::string mark_;
  std::uint64_t token_ = 0;
  std::uint64_t until_ = 0;
  Place fetched_;
  Place given_;
  Place to_acknowledge_;
  bool has_ended_page_ = false;
  bool last_page_ = false;

  std::string frame_;
  std::vector<feed::WireMessage> messages_;
  std::span<feed::WireMessage> unread_;
  BatchEvents batch_events_;
};

Subscriber::Subscriber(SubscriberOptions options) : session_(std::make_unique<Session>(std::move(options))) {}
Subscriber::Subscriber(Subscriber&&) noexcept = default;
Subscriber& Subscriber::operator=(Subscriber&&) noexcept = default;
Subscriber::~Subscriber() = default;

const Message* Subscriber::next(milliseconds timeout) { return session_->next(timeout); }
bool Subscriber::finished() const { return session_->finished(); }
bool Subscriber::acknowledge(milliseconds timeout) { return session_->acknowledge(timeout); }

}  // namespace hindsight
