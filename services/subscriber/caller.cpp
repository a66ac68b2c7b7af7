#include "services/subscriber/caller.hpp"

#include <thread>
#include <utility>

#include "base/error/error.hpp"

namespace hindsight::feed {

curve::ClientKeys keys_of(const Credentials& credentials) {
  std::string error;
  std::optional<curve::ClientKeys> keys = curve::ClientKeys::load(credentials, error);
  if (!keys) throw Error(error);
  return std::move(*keys);
}

std::string refusal_text(std::string_view endpoint, std::string_view what, const Page& page) {
  // These are the words of every release that speaks only the first version.
  const bool is_too_old = page.refusal == "it uses protocol 2, and this build speaks protocol 1";
  return fmt::format("{} refused {}: {}", endpoint, what,
                     is_too_old
                         ? "it is of an earlier release, which has no groups, lists no names and cannot "
                           "be read by its address; upgrade it"
                         : page.refusal);
}

Caller::Caller(std::string endpoint, curve::ClientKeys keys, std::chrono::milliseconds patience,
               bool has_answered)
    : endpoint_(std::move(endpoint)),
      patience_(patience),
      connection_(std::move(keys)),
      has_answered_(has_answered) {
  reconnect();
}

void Caller::reconnect() {
  if (!connection_.open(endpoint_)) throw Error(connection_.problem());
}

std::optional<Reply> Caller::receive(std::uint64_t id) {
  while (auto frames = connection_.receive()) {
    auto frame = std::make_unique<std::string>(std::move(frames->front()));
    std::optional<Page> page = decode_page(*frame);
    if (!page) throw Error("{} is not a recorder or a worker; a gateway keeps nothing to read", endpoint_);
    has_answered_ = true;
    // A request that could not be decoded is refused with no id.
    if (page->id == id || page->id == 0) return Reply{std::move(frame), std::move(*page)};
  }
  return std::nullopt;
}

// A recorder puts ingest first, so a busy one may be slow to answer.
Reply Caller::call(FeedRequest request) { return call_within(std::move(request), std::chrono::minutes(2)); }

Reply Caller::call_within(FeedRequest request, std::chrono::milliseconds longest) {
  constexpr std::chrono::milliseconds kPause(100);
  constexpr int kFirstAttempts = 4;
  request.version = kExtendedProtocolVersion;
  request.token = token_;
  request.id = 0;
  const Clock::time_point deadline = Clock::now() + longest;
  Clock::time_point waited_since = Clock::now();
  std::string problem;
  for (int failures = 0;;) {
    if (request.id == 0 && connection_.is_up()) {
      request.id = ++last_id_;
      if (!connection_.send({encode(request)})) request.id = 0;
    }
    const bool held = connection_.wait(kPause);
    if (std::optional<Reply> reply = receive(request.id)) {
      if (reply->page.refusal.empty()) {
        if (reply->page.token != 0) token_ = reply->page.token;
        return std::move(*reply);
      }
      problem = refusal_text(endpoint_, "the request", reply->page);
      if (!reply->page.passing) throw Error(problem);
      request.id = 0;
      std::this_thread::sleep_for(kPause);
    }
    if (!held) {
      if (std::exchange(problem, connection_.problem()).empty()) waited_since = Clock::now();
      if (!has_answered_ && ++failures == kFirstAttempts) throw Error(problem);
      request.id = 0;
      std::this_thread::sleep_for(kPause);
      reconnect();
    }
    if (Clock::now() > deadline || (request.id == 0 && Clock::now() > waited_since + patience_)) {
      reconnect();  // The answer may yet come, with a token that the next request would lack.
      throw Error(problem.empty() ? endpoint_ + " does not answer" : problem);
    }
  }
}

}  // namespace hindsight::feed
