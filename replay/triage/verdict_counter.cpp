#include "replay/triage/verdict_counter.hpp"

#include <algorithm>
#include <cmath>

namespace hindsight::replay {
namespace {

class VerdictCounter final : public Model {
 public:
  explicit VerdictCounter(MatchRequests& requests) : result_(&requests) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& /*step*/) override {
    const SourceStatus& status = source.status();
    if (!status.has_every_verdict() || status.traits.acks_answer) return;
    if (const auto* requested = std::get_if<event::ActivationRequested>(&event.body)) {
      if (requested->key != 0) wait(source, *requested);
    } else if (const auto* confirmed = std::get_if<event::ActivationConfirmed>(&event.body)) {
      if (!confirmed->server_key) receive(source, confirmed->key, confirmed->ability, 0);
    } else if (const auto* rejected = std::get_if<event::ActivationRejected>(&event.body)) {
      receive(source, rejected->key, rejected->ability, 1);
    } else if (const auto* accepted = std::get_if<event::ActivationAccepted>(&event.body)) {
      ++counted_[{accepted->client, accepted->ability}].refused.of;
    } else if (const auto* refused = std::get_if<event::ActivationRefused>(&event.body)) {
      Share& share = counted_[{refused->client, refused->ability}].refused;
      share = share + Share{1, 1};
    }
  }

  void finish() override {
    for (auto& [who, requests] : counted_)
      (*result_)[{std::string(who.first.text()), std::string(who.second.text())}] = std::move(requests);
    counted_.clear();
  }

 private:
  struct Waiting {
    Name ability{};
    double since = 0;
  };

  void wait(const CheckedSource& client, const event::ActivationRequested& requested) {
    SmallVector<Waiting, 1>& waiting = waiting_[{.first = client.name, .number = requested.key}];
    auto same = std::ranges::find(waiting, requested.ability, &Waiting::ability);
    if (same == waiting.end()) same = waiting.insert(same, {requested.ability});
    same->since = client.status().time;
  }

  // Only the first verdict on a request counts. A rejection need not name its ability.
  void receive(const CheckedSource& client, std::uint16_t key, Name ability, std::uint64_t rejections) {
    const auto found = waiting_.find({.first = client.name, .number = key});
    if (found == waiting_.end()) return;
    SmallVector<Waiting, 1>& waiting = found->second;
    const auto request = ability ? std::ranges::find(waiting, ability, &Waiting::ability) : waiting.end() - 1;
    if (request == waiting.end()) return;
    Requests& requests = counted_[{client.name, request->ability}];
    requests.rejected = requests.rejected + Share{rejections, 1};
    const double seconds = client.status().time - request->since;
    if (client.status().has_clock && seconds >= 0 && seconds < kLongestWait)
      requests.to_verdict.add(std::round(seconds * 1000) / 1000);
    waiting.erase(request);
    if (waiting.empty()) waiting_.erase(found);
  }

  // Any longer is a clock that jumped.
  static constexpr double kLongestWait = 1e6;

  MatchRequests* result_;
  TupleMap<SmallVector<Waiting, 1>> waiting_;  // By client and key.
  TupleMap<Requests> counted_;                 // By client and ability.
};

}  // namespace

std::unique_ptr<Model> make_verdict_counter(MatchRequests& requests) {
  return std::make_unique<VerdictCounter>(requests);
}

}  // namespace hindsight::replay
