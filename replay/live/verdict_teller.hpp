#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "replay/check/model.hpp"

namespace hindsight::replay {

// A verdict that a server gave, or the first that a client received on a request with a key.
struct LiveVerdict {
  std::string_view ability;
  // A server's is "accepted" or "refused", and a client's "confirmed" or "rejected".
  std::string_view word;
  std::optional<double> seconds{};  // Since the request, on a client that has a clock.
};

// For each source of a match, the seq through which its verdicts have been told. It outlives each reading of
// the match, so that none is told twice.
using ToldThrough = std::map<std::string, Seq, std::less<>>;

// A model that judges nothing, and tells each verdict that is later than `told`, which it moves on. Both
// arguments must outlive it.
std::unique_ptr<Model> make_verdict_teller(ToldThrough& told,
                                           const std::function<void(const LiveVerdict&)>& tell);

}  // namespace hindsight::replay
