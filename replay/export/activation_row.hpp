#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "replay/keys/model/key_clock.hpp"
#include "replay/match/match.hpp"

namespace hindsight::replay {

// What a server said to a request.
struct ServerVerdict {
  Name server{};  // Absent if no server's verdict is known.
  bool accepted = false;
  Name reason{};
  Name blocked_by{};
};

// What a client learnt of its request. Each outranks those before it.
enum class Heard : std::uint8_t { nothing, abandoned, acknowledged, parent_rejected, rejected, confirmed };

// One request to activate an ability, with what each side recorded of it.
struct ActivationRow {
  // The event that the row is made from: the client's request, or else the server's verdict.
  std::size_t source = 0;  // A place in Match::sources().
  Seq seq = 0;
  double time = 0;

  Name client{};
  Name actor{};
  Name ability{};
  Key key = 0;
  Key parent_key = 0;

  ServerVerdict verdict{};
  Heard heard = Heard::nothing;
  // In seconds from the request, on the client's clock.
  std::optional<double> to_verdict{};
  std::optional<double> to_catch_up{};
};

using RowSink = std::function<void(const ActivationRow&)>;

}  // namespace hindsight::replay
