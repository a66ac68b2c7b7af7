#include "replay/triage/verdict_counter.hpp"

#include <cmath>

#include "replay/summary/pending_requests.hpp"

namespace hindsight::replay {
namespace {

class VerdictCounter final : public Model {
 public:
  explicit VerdictCounter(MatchRequests& requests) : result_(&requests) {}

  void feed(CheckedSource& source, const Event& event, const StreamStep& /*step*/) override {
    const SourceStatus& status = source.status();
    if (!status.has_every_verdict() || status.traits.acks_answer) return;
    if (pending_.size() <= source.place) pending_.resize(source.place + 1);
    if (const auto answer = pending_[source.place].read(status, event.body)) {
      Requests& requests = counted_[{source.name, answer->ability}];
      requests.rejected = requests.rejected + Share{answer->is_rejection ? 1U : 0U, 1};
      if (answer->seconds) requests.to_verdict.add(std::round(*answer->seconds * 1000) / 1000);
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
  MatchRequests* result_;
  CountedVector<PendingRequests> pending_;  // By place.
  TupleMap<Requests> counted_;              // By client and ability.
};

}  // namespace

std::unique_ptr<Model> make_verdict_counter(MatchRequests& requests) {
  return std::make_unique<VerdictCounter>(requests);
}

}  // namespace hindsight::replay
