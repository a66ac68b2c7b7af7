#pragma once

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "replay/keys/model/wording.hpp"
#include "replay/keys/rules/check.hpp"

// A rule is a struct with a `static constexpr RuleInfo kInfo`, whatever state it needs, and an overload
//
//   void on(Check&, const X&)
//
// for each X that it cares about: a fact of replay/keys/model/facts.hpp, or an event, which it is shown after
// the model has applied it. Each source has its own copy of each rule, and a rule hears nothing of a source
// that lacks what kInfo.needs. To add one, write it in the file of its theme, and name it in that file's last
// line.
//
// A rule that needs both sides has one copy for the match, and its overloads take (Roster&, Party&, const
// X&).
namespace hindsight::replay::rules {

template <class... Rules>
using List = std::tuple<Rules...>;

template <class... Lists>
using Joined = decltype(std::tuple_cat(std::declval<Lists>()...));

}  // namespace hindsight::replay::rules
