#include "replay/input/unreal/requests.hpp"

#include <algorithm>
#include <cassert>
#include <map>
#include <unordered_set>
#include <utility>

namespace hindsight::replay::unreal {
namespace {

// What the client has printed under one key.
class KeyHistory {
 public:
  // An ability that an event triggers inside a predicted one prints the same key, and asks for nothing. It is
  // printed first, so until a verdict says otherwise the request is the last activation of the key's first
  // frame.
  void on_activated(AbilityLine& line) {
    constexpr std::size_t kMostRemembered = 32;
    if (!activations_.empty() && static_cast<std::size_t>(&line - activations_.back()) > kLinesPerLap)
      *this = {};
    if (activations_.empty() ||
        (unanswered_ != nullptr && unanswered_->place.moment.frame == line.place.moment.frame))
      choose_request(line);
    if (activations_.size() == kMostRemembered) activations_.erase(activations_.begin());
    activations_.push_back(&line);
    confirmation_ = nullptr;
  }

  void on_verdict(AbilityLine& line) {
    if (line.kind != Kind::rejected) {
      // The engine prints both kinds of confirmation for an ability that has already ended.
      line.is_repeat = confirmation_ != nullptr && confirmation_->ability == line.ability &&
                       confirmation_->kind != line.kind;
      if (line.is_repeat) return;
      confirmation_ = &line;
    }
    if (line.server_key) return;
    const auto named =
        std::find_if(activations_.rbegin(), activations_.rend(),
                     [&line](const AbilityLine* each) { return each->ability == line.ability; });
    if (named != activations_.rend()) {
      choose_request(**named);
    } else if (line.kind == Kind::confirmed) {
      // Before about 5.4, a server's key looks like a client's. It is one if the client never activated under
      // it.
      line.server_key = awaits_server_catch_up_ = true;
      return;
    }
    unanswered_ = nullptr;
  }

  void on_caught_up(AbilityLine& line) {
    line.server_key = line.server_key || std::exchange(awaits_server_catch_up_, false);
    caught_up_ = caught_up_ || !line.server_key;
  }

  // The request, if the server acknowledged its key and never gave a verdict.
  AbilityLine* acknowledged_in_silence() const { return caught_up_ ? unanswered_ : nullptr; }

 private:
  void choose_request(AbilityLine& line) {
    assert(line.kind == Kind::activated);
    if (unanswered_ != nullptr) unanswered_->is_request = false;
    unanswered_ = &line;
    line.is_request = true;
  }

  std::vector<AbilityLine*> activations_;
  AbilityLine* unanswered_ = nullptr;
  const AbilityLine* confirmation_ = nullptr;
  bool awaits_server_catch_up_ = false;
  bool caught_up_ = false;
};

bool is_verdict(Kind kind) {
  return kind == Kind::confirmed || kind == Kind::confirmed_too_late || kind == Kind::rejected;
}

// `predicted` holds the abilities that are known to ask the server.
void mark_requests_on_client(Play& play, const std::unordered_set<Name>& predicted) {
  std::map<std::uint16_t, KeyHistory> keys;
  std::unordered_set<std::uint16_t> still_predicting;
  for (AbilityLine& line : play.lines) {
    if (line.side != Role::client || line.key == 0) continue;
    if (line.kind == Kind::activated && !line.server_key) keys[line.key].on_activated(line);
    if (is_verdict(line.kind)) keys[line.key].on_verdict(line);
    if (line.kind == Kind::caught_up) keys[line.key].on_caught_up(line);
    if (line.detail.text() == "caught_up_before_verdict") still_predicting.insert(line.key);
  }
  // A local-only ability may also start in a later window of a predicted one, such as when input arrives.
  // That window's key is new, and is acknowledged with no verdict.
  for (const auto& [key, history] : keys) {
    AbilityLine* const line = history.acknowledged_in_silence();
    if (line != nullptr && !predicted.contains(line->ability) && !still_predicting.contains(key))
      line->is_request = false;
  }
}

// Of the activations that the server prints in a row under one key, the last is the one that was asked for.
void mark_requests_on_server(Play& play) {
  AbilityLine* previous = nullptr;
  for (AbilityLine& line : play.lines) {
    if (line.side != Role::server || line.kind != Kind::activated || !line.has_client_key()) continue;
    if (previous != nullptr && previous->key == line.key && previous->owner == line.owner &&
        previous->place.moment.frame == line.place.moment.frame)
      previous->is_request = false;
    line.is_request = true;
    previous = &line;
  }
}

}  // namespace

void match_requests_to_verdicts(std::vector<Play>& plays) {
  std::unordered_set<Name> predicted;
  for (const Play& play : plays) {
    for (const AbilityLine& line : play.lines) {
      if (is_verdict(line.kind)) predicted.insert(line.ability);
    }
  }
  for (Play& play : plays) {
    mark_requests_on_client(play, predicted);
    mark_requests_on_server(play);
  }
}

}  // namespace hindsight::replay::unreal
