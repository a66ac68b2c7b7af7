#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <hindsight/prediction/packet.hpp>

// An actor's state may be larger than a packet. Its update then travels in fragments, and counts as lost if
// one is.

namespace hindsight::prediction::detail {

// Appends packets that each carry up to `room` bytes of the encoded update.
void send_in_fragments(StateUpdate update, std::uint32_t serial, std::size_t room,
                       std::vector<Packet>& packets);

// Holds the fragments of the few latest updates that are not yet whole.
class Reassembly {
 public:
  // If this is the last fragment that its update lacked, it sets `whole`.
  Drop add(const Fragment& fragment, std::optional<StateUpdate>& whole);

 private:
  struct Partial {
    std::uint32_t serial = 0;
    std::vector<std::string> parts{};  // Empty where one has yet to come.
    std::size_t missing = 0;
    std::size_t bytes = 0;
  };

  std::vector<Partial> partials_;  // Oldest first.
};

}  // namespace hindsight::prediction::detail
