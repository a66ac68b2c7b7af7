#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "replay/check/reporter.hpp"
#include "replay/ticks/values/difference.hpp"

namespace hindsight::replay::ticks {

// One mistake makes tick after tick go wrong. This keeps the first report of each mistake, and counts the
// rest.
class FirstFindings {
 public:
  // For a rule under which all that follows the first report is taken to come of it. `make` returns the
  // Report, and is called only for the first of that timeline and topic.
  template <class Make>
  void add_parting(const RuleInfo& rule, Name timeline, Name topic, Make make) {
    Places& places = places_[{rule.name, timeline.id(), topic.id()}];
    if (places.empty()) return keep(places, rule, timeline, topic, make());
    ++firsts_[places.front()].report.repeats;
  }

  // For a rule under which each report stands alone. One of another variant, or in other fields than those
  // before it, is of another mistake.
  void add(const RuleInfo& rule, Name timeline, Name topic, Report report) {
    constexpr std::size_t kMostMistakes = 8;
    Places& places = places_[{rule.name, timeline.id(), topic.id()}];
    const Symptom symptom(report);
    const auto like = std::ranges::find_if(
        places, [&](std::size_t place) { return firsts_[place].symptom.is_like(symptom); });
    if (like == places.end() && places.size() < kMostMistakes)
      return keep(places, rule, timeline, topic, std::move(report));
    ++firsts_[like != places.end() ? *like : places.back()].report.repeats;
  }

  bool has_news() const { return told_ != firsts_.size(); }

  // Reports those that it has not yet, with their counts so far, but none of the rules `except`. `owner` is
  // the client whose ticks they are about, if there is one.
  void tell(Reporter reporter, Name owner, std::initializer_list<const RuleInfo*> except = {}) {
    for (; has_news(); ++told_) {
      First& first = firsts_[told_];
      first.report.about.owner = owner;
      first.report.frame = first.frame ? &*first.frame : nullptr;
      if (std::ranges::count(except, first.rule) == 0)
        reporter.report(*first.rule, std::exchange(first.report, {}));
    }
  }

 private:
  struct Symptom {
    explicit Symptom(const Report& report) : variant(report.concerns.variant) {
      if (report.concerns.field.empty()) return;
      for (const std::string& path : report.fields) fields.push_back(lasting_name_in(path));
    }

    bool is_like(const Symptom& other) const {
      return variant == other.variant && (fields.empty() || other.fields.empty() ||
                                          std::ranges::find_first_of(fields, other.fields) != fields.end());
    }

    std::string_view variant;
    std::vector<std::string> fields;
  };

  struct First {
    const RuleInfo* rule = nullptr;
    Symptom symptom;
    Report report{};
    std::optional<fact::FrameEnded> frame{};
  };
  using Kind = std::tuple<std::string_view, std::uint32_t, std::uint32_t>;
  using Places = SmallVector<std::size_t, 1>;  // In `firsts_`.

  void keep(Places& places, const RuleInfo& rule, Name timeline, Name topic, Report report) {
    places.push_back(firsts_.size());
    First& first = firsts_.emplace_back(First{&rule, Symptom(report)});
    first.report = std::move(report);
    first.report.about.timeline = timeline;
    first.report.topic = topic;
    if (first.report.frame != nullptr) first.frame = *first.report.frame;
  }

  CountedVector<First> firsts_;
  std::map<Kind, Places, std::less<>, CountingAllocator<std::pair<const Kind, Places>>> places_;
  std::size_t told_ = 0;
};

}  // namespace hindsight::replay::ticks
