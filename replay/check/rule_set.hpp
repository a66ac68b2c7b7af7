#pragma once

#include <tuple>
#include <variant>
#include <vector>

#include "replay/check/finding.hpp"

namespace hindsight::replay {

// A rule is a struct with
//
//   static constexpr RuleInfo kInfo;          what people are told of it
//   using Hears = List<fact::X, event::Y>;    what it is shown
//   void on(CONTEXT..., const fact::X&);      one overload for each of those
//
// and whatever state it needs. It is shown an event after its model has applied it. Its model says what the
// context is. A struct that serves a second rule as well names it in `static constexpr RuleInfo kAlso`.

template <class... Types>
using List = std::tuple<Types...>;

template <class... Lists>
using Joined = decltype(std::tuple_cat(std::declval<Lists>()...));

template <class Type, class Types>
inline constexpr bool kIsIn = false;
template <class Type, template <class...> class Holder, class... Types>
inline constexpr bool kIsIn<Type, Holder<Types...>> = (std::is_same_v<Type, Types> || ...);

// Whether each of `Heard` is an event or one of `Facts`.
template <class Heard, class Facts>
inline constexpr bool kAllAreShown = false;
template <class... Heard, class Facts>
inline constexpr bool kAllAreShown<List<Heard...>, Facts> =
    ((kIsIn<Heard, Facts> || kIsIn<Heard, EventBody>) && ...);

// One copy of each rule. `Facts` lists all that they will be shown besides events. Which rules hear what is
// decided at compile time, so an event costs nothing in those that ignore it. It does not compile if a rule
// hears something that is never shown, has no overload for something that it hears, or has one for something
// that it does not.
template <class Rules, class Facts>
class RuleSet;

template <class... Rules, class Facts>
class RuleSet<List<Rules...>, Facts> {
  static_assert((kAllAreShown<typename Rules::Hears, Facts> && ...), "a rule hears what it is never shown");

 public:
  template <class Input>
  static constexpr bool kHears = (kIsIn<Input, typename Rules::Hears> || ...);

  static void list(std::vector<const RuleInfo*>& infos) { (list_one<Rules>(infos), ...); }

  // Shows `input` to each rule that hears it and whose needs `reporter` says are met.
  template <class Input, class Reporter, class... Context>
  void show(const Input& input, const Reporter& reporter, Context&... context) {
    static_assert(kAllAreShown<List<Input>, Facts>, "this is missing from the model's list of facts");
    (show_one(std::get<Rules>(rules_), input, reporter, context...), ...);
  }

  template <class Rule>
  const Rule& get() const {
    return std::get<Rule>(rules_);
  }

  template <class Rule>
  Rule& get() {
    return std::get<Rule>(rules_);
  }

  // For rules that all have an unpaired(): the sum.
  std::size_t unpaired() const { return (std::get<Rules>(rules_).unpaired() + ...); }

  // For rules that all have a finish().
  template <class... Context>
  void finish(Context&... context) {
    (std::get<Rules>(rules_).finish(context...), ...);
  }

 private:
  template <class Rule>
  static void list_one(std::vector<const RuleInfo*>& infos) {
    infos.push_back(&Rule::kInfo);
    if constexpr (requires { Rule::kAlso; }) infos.push_back(&Rule::kAlso);
  }

  template <class Rule, class Input, class Reporter, class... Context>
  static void show_one(Rule& rule, const Input& input, const Reporter& reporter, Context&... context) {
    if constexpr (kIsIn<Input, typename Rule::Hears>) {
      if (reporter.can_judge(Rule::kInfo.needs)) rule.on(context..., input);
    } else {
      static_assert(!requires { rule.on(context..., input); }, "a rule has an overload that its Hears lacks");
    }
  }

  std::tuple<Rules...> rules_;
};

// Has `virtual void on(const Fact&)` for each fact of the list, which does nothing.
template <class Facts>
class ObserverOf;

template <>
class ObserverOf<List<>> {
 public:
  ObserverOf() = default;
  ObserverOf(ObserverOf&&) = delete;
  virtual ~ObserverOf() = default;

  // Gives the class below an overload to inherit.
  void on() = delete;
};

template <class Fact, class... Rest>
class ObserverOf<List<Fact, Rest...>> : public ObserverOf<List<Rest...>> {
 public:
  using ObserverOf<List<Rest...>>::on;
  virtual void on(const Fact&) {}
};

// An ObserverOf<Facts> that passes every one of them to Derived::show().
template <class Derived, class Facts, class Left = Facts>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): the first link of the chain constructs it.
class Forwarder : public ObserverOf<Facts> {};

template <class Derived, class Facts, class Fact, class... Rest>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): each link of the chain constructs the next.
class Forwarder<Derived, Facts, List<Fact, Rest...>> : public Forwarder<Derived, Facts, List<Rest...>> {
 public:
  using Forwarder<Derived, Facts, List<Rest...>>::on;
  void on(const Fact& fact) final { static_cast<Derived*>(this)->show(fact); }
};

}  // namespace hindsight::replay
