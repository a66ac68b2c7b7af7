#include "services/metrics/verdict_metrics.hpp"

namespace hindsight {

void VerdictMetrics::count(std::string_view ability, std::string_view verdict,
                           std::optional<double> seconds) {
  const std::scoped_lock lock(mutex_);
  auto known = by_ability_.find(ability);
  if (known == by_ability_.end())
    known =
        by_ability_.try_emplace(std::string(by_ability_.size() < kMostAbilities ? ability : "(other)")).first;
  auto& [name, series] = *known;

  auto counter = series.by_verdict.find(verdict);
  if (counter == series.by_verdict.end()) {
    prometheus::Counter& added = verdicts_->Add({{"ability", name}, {"verdict", std::string(verdict)}});
    counter = series.by_verdict.emplace(verdict, &added).first;
  }
  counter->second->Increment();

  if (!seconds) return;
  if (series.time == nullptr) {
    series.time = &times_->Add(
        {{"ability", name}},
        prometheus::Histogram::BucketBoundaries{0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2.5});
  }
  series.time->Observe(*seconds);
}

}  // namespace hindsight
