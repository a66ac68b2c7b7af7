#include "replay/triage/significance.hpp"

#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace hindsight::replay {
namespace {

constexpr double kStepsInOne = 1024;

Share divided(Share share, double by) {
  const auto part = [by](std::uint64_t whole) {
    return static_cast<std::uint64_t>(std::llround(static_cast<double>(whole) / by));
  };
  return {part(share.count), part(share.of)};
}

}  // namespace

double chance_of_excess(Share higher, Share lower) {
  // The distribution counts in 32 bits, and takes time in proportion. Fewer trials only make it more
  // cautious.
  constexpr double kMostTrials = 1e8;
  const double excess = std::max(1.0, static_cast<double>(higher.of + lower.of) / kMostTrials);
  higher = divided(higher, excess);
  lower = divided(lower, excess);
  if (lower.of == 0 || higher.rate() <= lower.rate()) return 1;
  const Share both = higher + lower;
  const boost::math::hypergeometric chance(static_cast<unsigned>(both.count),
                                           static_cast<unsigned>(higher.of), static_cast<unsigned>(both.of));
  return cdf(complement(chance, static_cast<unsigned>(higher.count - 1)));
}

void ShareByMatch::add_match(Share share) {
  if (share.of == 0) return;
  const auto count = static_cast<double>(share.count);
  const auto of = static_cast<double>(share.of);
  total_ = total_ + share;
  ++matches_;
  count_squared_ += count * count;
  count_times_of_ += count * of;
  of_squared_ += of * of;
}

void ShareByMatch::add(const ShareByMatch& other) {
  total_ = total_ + other.total_;
  matches_ += other.matches_;
  count_squared_ += other.count_squared_;
  count_times_of_ += other.count_times_of_;
  of_squared_ += other.of_squared_;
}

ShareByMatch ShareByMatch::without(const ShareByMatch& part) const {
  ShareByMatch rest = *this;
  rest.total_ = total_ - part.total_;
  rest.matches_ -= part.matches_;
  rest.count_squared_ -= part.count_squared_;
  rest.count_times_of_ -= part.count_times_of_;
  rest.of_squared_ -= part.of_squared_;
  return rest;
}

double ShareByMatch::design_effect() const {
  const double rate = total_.rate();
  const double if_independent = static_cast<double>(total_.of) * rate * (1 - rate);
  if (matches_ < 2 || if_independent <= 0) return 1;
  const auto matches = static_cast<double>(matches_);
  const double squared_residuals = count_squared_ - 2 * rate * count_times_of_ + rate * rate * of_squared_;
  return std::max(1.0, matches / (matches - 1) * squared_residuals / if_independent);
}

double chance_of_excess(const ShareByMatch& higher, const ShareByMatch& lower) {
  const double effect = std::max(higher.design_effect(), lower.design_effect());
  return chance_of_excess(divided(higher.total(), effect), divided(lower.total(), effect));
}

void Measurements::add(double value) {
  const double steps = std::round(value * kStepsInOne);
  ++count_;
  sum_ += steps;
  sum_of_squares_ += steps * steps;
}

void Measurements::add(const Measurements& other) {
  count_ += other.count_;
  sum_ += other.sum_;
  sum_of_squares_ += other.sum_of_squares_;
}

Measurements Measurements::without(const Measurements& part) const {
  Measurements rest = *this;
  rest.count_ -= part.count_;
  rest.sum_ -= part.sum_;
  rest.sum_of_squares_ -= part.sum_of_squares_;
  return rest;
}

double Measurements::mean() const { return sum_ / count_ / kStepsInOne; }

// Measurements that are all alike still vary by the step to which they are kept.
double Measurements::variance_of_mean() const {
  const double variance = std::max(1.0, (sum_of_squares_ - sum_ * sum_ / count_) / (count_ - 1));
  return variance / count_ / (kStepsInOne * kStepsInOne);
}

double chance_of_excess(const Measurements& higher, const Measurements& lower) {
  if (higher.count() < 2 || lower.count() < 2) return 1;
  const double own = higher.variance_of_mean();
  const double other = lower.variance_of_mean();
  const double freedom = (own + other) * (own + other) /
                         (own * own / (higher.count() - 1) + other * other / (lower.count() - 1));
  return cdf(
      complement(boost::math::students_t(freedom), (higher.mean() - lower.mean()) / std::sqrt(own + other)));
}

}  // namespace hindsight::replay
