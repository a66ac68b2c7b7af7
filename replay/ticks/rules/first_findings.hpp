#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "replay/check/reporter.hpp"

namespace hindsight::replay::ticks {

// One mistake makes tick after tick go wrong. This keeps the first report of each rule, timeline and topic,
// and counts the rest.
class FirstFindings {
 public:
  // `make` returns the Report, and is called only for the first.
  template <class Make>
  void add(const RuleInfo& rule, Name timeline, Name topic, Make make) {
    const auto [place, is_new] = places_.try_emplace({rule.name, timeline.id(), topic.id()}, firsts_.size());
    if (!is_new) return void(++firsts_[place->second].report.repeats);
    First& first = firsts_.emplace_back(First{&rule, make()});
    first.report.about.timeline = timeline;
    first.report.topic = topic;
    if (first.report.frame != nullptr) first.frame = *first.report.frame;
  }

  bool has_news() const { return told_ != firsts_.size(); }

  // Reports those that it has not yet, with their counts so far, but none of the rule `except`. `owner` is
  // the client whose ticks they are about, if there is one.
  void tell(Reporter reporter, Name owner, const RuleInfo* except = nullptr) {
    for (; has_news(); ++told_) {
      First& first = firsts_[told_];
      first.report.about.owner = owner;
      first.report.frame = first.frame ? &*first.frame : nullptr;
      if (first.rule != except) reporter.report(*first.rule, std::exchange(first.report, {}));
    }
  }

 private:
  struct First {
    const RuleInfo* rule = nullptr;
    Report report{};
    std::optional<fact::FrameEnded> frame{};
  };
  using Kind = std::tuple<std::string_view, std::uint32_t, std::uint32_t>;

  CountedVector<First> firsts_;
  std::map<Kind, std::size_t, std::less<>, CountingAllocator<std::pair<const Kind, std::size_t>>> places_;
  std::size_t told_ = 0;
};

}  // namespace hindsight::replay::ticks
