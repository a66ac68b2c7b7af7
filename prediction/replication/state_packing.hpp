#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/prediction/packet.hpp>

// Actors' states in few bytes, for the `packed` field of an update. A table for each state would take four
// times as many. The states follow one another, each with its fields in the order that state_packing.cpp
// lists them.
//
// A number is a varint: seven bits a byte, lowest first, with the top bit set if another byte follows. A list
// is its length and its items, and an optional is a list of at most one. A float is its four bytes, lowest
// first. A whole double is a varint of four times its size, plus 2 if it is negative; any other is a 1 and
// its eight bytes.

namespace hindsight::prediction::detail {

// Appends the states.
void pack_states(std::span<const ActorState> states, std::string& bytes);
std::size_t packed_size(const ActorState& state);
// Safe on any bytes. Empty if they are not states.
std::optional<std::vector<ActorState>> unpack_states(std::string_view bytes);

}  // namespace hindsight::prediction::detail
