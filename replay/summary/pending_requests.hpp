#pragma once

#include <algorithm>
#include <optional>

#include "replay/check/model.hpp"
#include "replay/keys/model/key_clock.hpp"

namespace hindsight::replay {

// A request's first verdict, as its client received it.
struct Answer {
  Name ability{};
  bool is_rejection = false;
  std::optional<double> seconds{};  // Since the request was first sent, if the client has a clock.
};

// Pairs one client's verdicts with its requests that have a key.
class PendingRequests {
 public:
  // Takes each of the source's events, once `status` has. Returns the answer that the event is, if it is one.
  std::optional<Answer> read(const SourceStatus& status, const EventBody& body) {
    if (const auto* requested = std::get_if<event::ActivationRequested>(&body)) {
      if (requested->key != 0) wait(status, *requested);
    } else if (const auto* confirmed = std::get_if<event::ActivationConfirmed>(&body)) {
      if (!confirmed->server_key) return answer(status, confirmed->key, {confirmed->ability, false});
    } else if (const auto* rejected = std::get_if<event::ActivationRejected>(&body)) {
      return answer(status, rejected->key, {rejected->ability, true});
    } else if (std::holds_alternative<event::WorldEnded>(body)) {
      *this = {};
    }
    return std::nullopt;
  }

 private:
  struct Waiting {
    Name ability{};
    KeyIndex index = 0;
    double since = 0;
  };

  // Any longer is a clock that jumped, and would swamp a sum of times.
  static constexpr double kLongestWait = 3600;

  void wait(const SourceStatus& status, const event::ActivationRequested& requested) {
    const KeyIndex index = clock_.advance(requested.key);
    SmallVector<Waiting, 1>& waiting = waiting_[requested.key];
    if (!waiting.empty() && waiting.front().index != index) waiting.clear();
    if (std::ranges::find(waiting, requested.ability, &Waiting::ability) == waiting.end())
      waiting.push_back({requested.ability, index, status.time});
  }

  // A rejection need not name its ability.
  std::optional<Answer> answer(const SourceStatus& status, Key key, Answer heard) {
    SmallVector<Waiting, 1>* waiting = find_in(waiting_, key);
    if (waiting == nullptr) return std::nullopt;
    const auto request =
        heard.ability ? std::ranges::find(*waiting, heard.ability, &Waiting::ability) : waiting->begin();
    if (request == waiting->end()) return std::nullopt;
    heard.ability = request->ability;
    const double seconds = status.time - request->since;
    if (status.has_clock && seconds >= 0 && seconds < kLongestWait) heard.seconds = seconds;
    waiting->erase(request);
    if (waiting->empty()) waiting_.erase(key);
    return heard;
  }

  KeyClock clock_;
  CountedMap<Key, SmallVector<Waiting, 1>> waiting_;
};

}  // namespace hindsight::replay
