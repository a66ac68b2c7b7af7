#pragma once

#include <cstdint>

// Tests of whether a difference could be chance. Each gives a one-sided p-value: how likely it is that chance
// alone would put the first sample at least this far above the second.
namespace hindsight::replay {

struct Share {
  std::uint64_t count = 0;
  std::uint64_t of = 0;

  double rate() const { return of == 0 ? 0 : static_cast<double>(count) / static_cast<double>(of); }
  friend Share operator+(Share a, Share b) { return {a.count + b.count, a.of + b.of}; }
  friend Share operator-(Share a, Share b) { return {a.count - b.count, a.of - b.of}; }
};

// Fisher's exact test, for trials that are independent of one another.
double chance_of_excess(Share higher, Share lower);

// A share whose trials come in matches. Those of one match tend to go the same way, so they are worth less
// than as many independent ones.
class ShareByMatch {
 public:
  void add_match(Share share);
  // `part` must have been added to this too, match for match.
  ShareByMatch without(const ShareByMatch& part) const;
  void add(const ShareByMatch& other);

  Share total() const { return total_; }
  // How many trials are worth one independent trial, by Rao and Scott's estimate. It is at least 1.
  double design_effect() const;

 private:
  Share total_;
  std::uint64_t matches_ = 0;
  // Sums over the matches. They are whole numbers, so the order of adding makes no difference.
  double count_squared_ = 0;
  double count_times_of_ = 0;
  double of_squared_ = 0;
};

// Fisher's exact test, on counts that are first divided by the greater design effect.
double chance_of_excess(const ShareByMatch& higher, const ShareByMatch& lower);

// Independent measurements, kept to a thousandth so that the order of adding makes no difference.
class Measurements {
 public:
  void add(double value);
  void add(const Measurements& other);
  Measurements without(const Measurements& part) const;

  double count() const { return count_; }
  double mean() const;
  // There must be at least two.
  double variance_of_mean() const;

 private:
  double count_ = 0;
  double sum_ = 0;
  double sum_of_squares_ = 0;
};

// Welch's t-test. It gives 1 unless each has at least two measurements.
double chance_of_excess(const Measurements& higher, const Measurements& lower);

}  // namespace hindsight::replay
