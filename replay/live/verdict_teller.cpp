#include "replay/live/verdict_teller.hpp"

#include "replay/summary/pending_requests.hpp"

namespace hindsight::replay {
namespace {

class VerdictTeller final : public Model {
 public:
  VerdictTeller(ToldThrough& told, const std::function<void(const LiveVerdict&)>& tell)
      : told_(&told), tell_(&tell) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& /*step*/) override {
    if (const auto answer = teller_of(source).requests.read(source.status(), event.body)) {
      tell(source,
           {answer->ability.text(), answer->is_rejection ? "rejected" : "confirmed", answer->seconds});
    } else if (const auto* accepted = std::get_if<event::ActivationAccepted>(&event.body)) {
      tell(source, {accepted->ability.text(), "accepted"});
    } else if (const auto* refused = std::get_if<event::ActivationRefused>(&event.body)) {
      tell(source, {refused->ability.text(), "refused"});
    }
  }

  void retire(CheckedSource& source) override { teller_of(source).requests = {}; }

 private:
  struct Teller {
    Seq* told_through = nullptr;
    PendingRequests requests;
  };

  Teller& teller_of(const CheckedSource& source) {
    if (tellers_.size() <= source.place) tellers_.resize(source.place + 1);
    return tellers_[source.place];
  }

  void tell(const CheckedSource& source, const LiveVerdict& verdict) {
    Seq*& through = teller_of(source).told_through;
    if (through == nullptr) through = &(*told_)[std::string(source.name.text())];
    if (source.status().seq <= *through) return;
    *through = source.status().seq;
    (*tell_)(verdict);
  }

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
