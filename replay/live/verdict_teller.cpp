#include "replay/live/verdict_teller.hpp"

#include <algorithm>

#include "replay/keys/model/key_clock.hpp"

namespace hindsight::replay {
namespace {

class VerdictTeller final : public Model {
 public:
  VerdictTeller(ToldThrough& told, const std::function<void(const LiveVerdict&)>& tell)
      : told_(&told), tell_(&tell) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& /*step*/) override {
    if (const auto* requested = std::get_if<event::ActivationRequested>(&event.body)) {
      if (requested->key != 0) wait(source, *requested);
    } else if (const auto* confirmed = std::get_if<event::ActivationConfirmed>(&event.body)) {
      if (!confirmed->server_key) receive(source, confirmed->key, confirmed->ability, "confirmed");
    } else if (const auto* rejected = std::get_if<event::ActivationRejected>(&event.body)) {
      receive(source, rejected->key, rejected->ability, "rejected");
    } else if (const auto* accepted = std::get_if<event::ActivationAccepted>(&event.body)) {
      tell(source, {accepted->ability.text(), "accepted"});
    } else if (const auto* refused = std::get_if<event::ActivationRefused>(&event.body)) {
      tell(source, {refused->ability.text(), "refused"});
    } else if (std::holds_alternative<event::WorldEnded>(event.body)) {
      retire(source);
    }
  }

  void retire(CheckedSource& source) override {
    Teller& teller = teller_of(source);
    teller.clock = {};
    teller.waiting = decltype(teller.waiting)();
  }

 private:
  struct Waiting {
    Name ability{};
    KeyIndex index = 0;
    double since = 0;
  };

  struct Teller {
    Seq* told_through = nullptr;
    KeyClock clock;
    CountedMap<Key, SmallVector<Waiting, 1>> waiting;
  };

  Teller& teller_of(const CheckedSource& source) {
    if (tellers_.size() <= source.place) tellers_.resize(source.place + 1);
    return tellers_[source.place];
  }

  void wait(const CheckedSource& client, const event::ActivationRequested& requested) {
    Teller& teller = teller_of(client);
    const KeyIndex index = teller.clock.advance(requested.key);
    SmallVector<Waiting, 1>& waiting = teller.waiting[requested.key];
    if (!waiting.empty() && waiting.front().index != index) waiting.clear();
    // A request that is sent again is timed from its first sending.
    if (std::ranges::find(waiting, requested.ability, &Waiting::ability) == waiting.end())
      waiting.push_back({requested.ability, index, client.status().time});
  }

  // A rejection need not name its ability.
  void receive(const CheckedSource& client, Key key, Name ability, std::string_view word) {
    Teller& teller = teller_of(client);
    SmallVector<Waiting, 1>* waiting = find_in(teller.waiting, key);
    if (waiting == nullptr) return;
    const auto request = ability ? std::ranges::find(*waiting, ability, &Waiting::ability) : waiting->begin();
    if (request == waiting->end()) return;
    const double seconds = client.status().time - request->since;
    const bool is_timed = client.status().has_clock && seconds >= 0 && seconds < kLongestWait;
    tell(client, {request->ability.text(), word, is_timed ? std::optional(seconds) : std::nullopt});
    waiting->erase(request);
    if (waiting->empty()) teller.waiting.erase(key);
  }

  void tell(const CheckedSource& source, const LiveVerdict& verdict) {
    Seq*& through = teller_of(source).told_through;
    if (through == nullptr) through = &(*told_)[std::string(source.name.text())];
    if (source.status().seq <= *through) return;
    *through = source.status().seq;
    (*tell_)(verdict);
  }

  // Any longer is a clock that jumped, and would swamp a sum of times.
  static constexpr double kLongestWait = 3600;

  ToldThrough* told_;
  const std::function<void(const LiveVerdict&)>* tell_;
  CountedVector<Teller> tellers_;  // By place.
};

}  // namespace

std::unique_ptr<Model> make_verdict_teller(ToldThrough& told,
                                           const std::function<void(const LiveVerdict&)>& tell) {
  return std::make_unique<VerdictTeller>(told, tell);
}

}  // namespace hindsight::replay
