#include "services/feed/feed.hpp"

#include <spdlog/spdlog.h>

#include "base/os/priority.hpp"
#include "base/terminal/printable.hpp"
#include "services/feed/announcer.hpp"
#include "services/feed/finding_sweeper.hpp"
#include "services/net/listen/protocol_version.hpp"

namespace hindsight::feed {
namespace {

std::string objection_to_version(const FeedRequest& request) {
  if (request.version != kProtocolVersion && request.version != kExtendedProtocolVersion)
    return net::wrong_protocol(request.version, kExtendedProtocolVersion);
  if (request.verb > Verb::read_stamp) return "this build does not know the request's verb";
  if (request.version == kProtocolVersion && (request.verb > Verb::acknowledge || !request.group.empty()))
    return fmt::format("a group, or a verb after acknowledge, needs protocol {}", kExtendedProtocolVersion);
  return {};
}

}  // namespace

Feed::Feed(std::filesystem::path log, FeedOptions options, net::Router& router,
           const net::AccessControl& access, Metrics& metrics)
    : log_(std::move(log)),
      options_(std::move(options)),
      replies_(router, metrics),
      access_(&access),
      metrics_(&metrics),
      tail_(options_.tail_bytes),
      store_(log_),
      history_(log_, tail_) {
  if (!options_.plain_feed_endpoint.empty()) plain_feed_.emplace(access, options_.plain_feed_endpoint);
}

void Feed::start() {
  subscriptions_.emplace(log_, history_, store_, replies_, *access_, *metrics_);
  readers_.emplace(log_, tail_, store_, replies_, *access_);
  serving_ = std::thread([this] { serve(); });
  reading_ = std::thread(
      [this] { keep_working(reading_wakeup_, "serving readers", [this] { return readers_->serve(); }); });
  verifying_ = std::thread([this] { verify(); });
}

void Feed::stop() {
  stopping_ = true;
  serving_wakeup_.notify();
  verifying_wakeup_.notify();
  reading_wakeup_.notify();
  for (std::thread* thread : {&serving_, &reading_, &verifying_}) {
    if (thread->joinable()) thread->join();
  }
  store_.database().close();
}

void Feed::on_durable(std::uint64_t size) {
  if (tail_.mark_durable(size)) serving_wakeup_.notify();
}

void Feed::take(net::Request request) {
  std::optional<FeedRequest> decoded = decode_request(request.frames.front());
  if (!decoded)
    return replies_.refuse(request.peer, 0, "the request is malformed, or larger than 64 KiB", false);
  if (std::string objection = objection_to_version(*decoded); !objection.empty())
    return replies_.refuse(request.peer, decoded->id, std::move(objection), false);
  const bool reads = decoded->verb >= Verb::list_matches;
  PeerRequest asked{std::move(request.peer), std::move(request.public_key), std::move(*decoded)};
  reads ? readers_->take(std::move(asked)) : subscriptions_->take(std::move(asked));
  (reads ? reading_wakeup_ : serving_wakeup_).notify();
}

void Feed::serve() {
  keep_working(serving_wakeup_, "the feed", [this] {
    const bool more =
        subscriptions_->serve(options_.verify ? std::optional(checked_end_.load()) : std::nullopt);
    history_.close_if_idle();
    return (plain_feed_ && plain_feed_->work(history_, store_)) || more;
  });
}

// A commit does not wake this thread. It looks for work at intervals, so that each match has a run of
// batches to check. With no checking to do, it must still remove what earlier runs found in pruned matches.
void Feed::verify() {
  storage::History history(log_, tail_);
  std::optional<Announcer> announcer;
  FindingSweeper sweeper(history, store_);
  keep_working(verifying_wakeup_, options_.verify ? "live verification" : "the pruning of findings", [&] {
    try {
      bool more = false;
      if (options_.verify) {
        if (!announcer) announcer.emplace(history, store_, options_.live, *metrics_);
        more = announcer->work();
        checked_end_ = announcer->checked_end();
        serving_wakeup_.notify();
      }
      const storage::Position end = announcer ? announcer->read_end() : history.end();
      const bool has_store = announcer || std::filesystem::exists(log_ / kStoreFolder);
      more = (has_store && sweeper.work(end)) || more;
      history.close_if_idle();
      const std::scoped_lock lock(sweep_mutex_);
      swept_end_ = has_store ? sweeper.swept_end() : end;
      sweep_fault_.clear();
      return more;
    } catch (const std::exception& error) {
      announcer.reset();
      {
        const std::scoped_lock lock(sweep_mutex_);
        sweep_fault_ = error.what();
      }
      if (!stopping_) verifying_wakeup_.wait(std::chrono::seconds(1));
      throw;
    }
  });
}

void Feed::await_sweep(storage::Position end, const std::stop_token& stop) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    const std::scoped_lock lock(sweep_mutex_);
    if (swept_end_ >= end) return;
    if (!sweep_fault_.empty()) throw Error("the findings are not removed: {}", sweep_fault_);
  }
  throw Error("it is stopping");
}

void Feed::keep_working(Wakeup& wakeup, std::string_view what, const std::function<bool()>& work) {
  constexpr std::chrono::milliseconds kIdleWait(50);
  give_way();  // The feed can catch up from the log, and a game cannot wait.
  for (std::string last_problem; !stopping_;) {
    try {
      const bool more = work();
      if (!std::exchange(last_problem, {}).empty()) metrics_->set_side_fault(what, {});
      if (more) continue;
    } catch (const std::exception& error) {
      const std::string problem = fmt::format("{} is held up: {}", what, error.what());
      if (std::exchange(last_problem, problem) != problem) spdlog::error("{}", printable(problem));
      metrics_->set_side_fault(what, problem);
    }
    if (!stopping_) wakeup.wait(kIdleWait);
  }
}

}  // namespace hindsight::feed
