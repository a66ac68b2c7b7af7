#include "replay/keys/model/actors.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

namespace hindsight::replay {

namespace {

// A sum of divisors that should be zero may miss it by a rounding error.
double usable_divisor(double divisor) { return std::abs(divisor) < 1e-12 ? 1 : divisor; }

// In a fixed order, with the additions to each attribute summed, and without those that come to nothing.
std::vector<Modifier> net_of(std::span<const Modifier> modifiers) {
  std::vector<Modifier> sorted(modifiers.begin(), modifiers.end());
  std::ranges::sort(
      sorted, {}, [](const Modifier& each) { return std::tuple(each.attribute.id(), each.op, each.value); });
  std::vector<Modifier> net;
  for (const Modifier& each : sorted) {
    if (each.op == Op::add && !net.empty() && net.back().op == Op::add &&
        net.back().attribute == each.attribute) {
      net.back().value += each.value;
    } else {
      net.push_back(each);
    }
  }
  std::erase_if(net, [](const Modifier& each) { return each.op == Op::add && values_agree(each.value, 0); });
  return net;
}

}  // namespace

bool values_agree(double a, double b) {
  return a == b || std::abs(a - b) <= 0.001 + 0.0001 * std::max(std::abs(a), std::abs(b));
}

bool amounts_agree(std::span<const Modifier> a, std::span<const Modifier> b) {
  const auto same = [](const Modifier& left, const Modifier& right) {
    return left.attribute == right.attribute && left.op == right.op && values_agree(left.value, right.value);
  };
  return a.empty() || b.empty() || std::ranges::equal(a, b, same) ||
         std::ranges::equal(net_of(a), net_of(b), same);
}

void RunningSum::add(double term) {
  ++terms_;
  accumulate(term);
}

void RunningSum::remove(double term) {
  accumulate(-term);
  if (--terms_ == 0) sum_ = error_ = 0;
}

// Neumaier's compensated summation.
void RunningSum::accumulate(double term) {
  const double sum = sum_ + term;
  error_ += std::abs(sum_) >= std::abs(term) ? (sum_ - sum) + term : (term - sum) + sum_;
  sum_ = sum;
}

void Attribute::Totals::remove(const Modifier& modifier) {
  if (modifier.op == Op::add) add.remove(modifier.value);
  if (modifier.op == Op::multiply) multiply.remove(modifier.value - 1);
  if (modifier.op == Op::divide) divide.remove(modifier.value - 1);
}

double Attribute::clamp(double value) const { return std::min(std::max(value, base_.min), base_.max); }

double Attribute::combine(const Totals& totals) const {
  return clamp((base_.value + totals.add.value()) * (1 + totals.multiply.value()) /
               usable_divisor(1 + totals.divide.value()));
}

double Attribute::current() const {
  return overrides_.empty() ? combine(totals_) : clamp(overrides_.begin()->second);
}

double Attribute::current_without(const SideEffect& effect, Name attribute) const {
  for (const auto& [rank, value] : overrides_) {
    if (rank != effect.rank) return clamp(value);
  }
  Totals totals = totals_;
  for (const Modifier& modifier : effect.modifiers) {
    if (modifier.attribute == attribute) totals.remove(modifier);
  }
  return combine(totals);
}

double Attribute::current_by_last_override() const {
  if (overrides_.empty()) return current();
  const auto after =
      overrides_.upper_bound({overrides_.begin()->first.first, std::numeric_limits<Seq>::max()});
  return clamp(std::prev(after)->second);
}

void Attribute::set_base(const Base& base, Seq seq) {
  base_ = base;
  base_.value = clamp(base.value);
  changed_ = seq;
}

void Attribute::execute(const Modifier& modifier, Seq seq) {
  Base base = base_;
  switch (modifier.op) {
    case Op::add:
      base.value += modifier.value;
      break;
    case Op::multiply:
      base.value *= modifier.value;
      break;
    case Op::divide:
      base.value /= usable_divisor(modifier.value);
      break;
    case Op::override:
      base.value = modifier.value;
      base.recorded = true;
      break;
  }
  set_base(base, seq);
}

void Attribute::attach(const Modifier& modifier, const SideEffect& effect) {
  if (modifier.op == Op::add) totals_.add.add(modifier.value);
  if (modifier.op == Op::multiply) totals_.multiply.add(modifier.value - 1);
  if (modifier.op == Op::divide) totals_.divide.add(modifier.value - 1);
  if (modifier.op == Op::override) overrides_.try_emplace(effect.rank, modifier.value);
  changed_ = effect.applied;
}

void Attribute::detach(const Modifier& modifier, const SideEffect& effect, Seq seq) {
  totals_.remove(modifier);
  if (modifier.op == Op::override) overrides_.erase(effect.rank);
  changed_ = seq;
}

bool Actor::has_state_of_its_own() const {
  return !tags_.empty() ||
         std::ranges::any_of(attributes, [](const auto& each) { return each.second.base().recorded; }) ||
         std::ranges::any_of(cues, [](const auto& each) { return each.second.is_on(); });
}

void Actor::attach(const SideEffect& effect) {
  if (effect.origin == Origin::predicted) has_had_prediction = true;
  for (const Modifier& modifier : effect.modifiers) attributes[modifier.attribute].attach(modifier, effect);
  for (const Name tag : effect.tags) {
    ++tags_[tag].effects;
    tags_changed_ = effect.applied;
  }
  for (const Name cue : effect.cues) {
    CueState& state = cues[cue];
    ++state.listed;
    state.last_listed_by = effect.handle;
  }
}

void Actor::detach(const SideEffect& effect, Seq seq) {
  for (const Modifier& modifier : effect.modifiers) {
    attributes[modifier.attribute].detach(modifier, effect, seq);
  }
  for (const Name tag : effect.tags) {
    const auto found = tags_.find(tag);
    if (--found->second.effects == 0 && !found->second.loose) tags_.erase(found);
    tags_changed_ = seq;
  }
  for (const Name cue : effect.cues) --cues[cue].listed;
}

void Actor::set_loose_tag(Name tag, bool present, Seq seq) {
  const auto found = tags_.try_emplace(tag).first;
  found->second.loose = present;
  if (!present && found->second.effects == 0) tags_.erase(found);
  tags_changed_ = seq;
}

}  // namespace hindsight::replay
