#pragma once

#include <cstdint>
#include <optional>

#include <hindsight/prediction/ids.hpp>

namespace hindsight::prediction {

// Keys count 1, 2, … kLastKey, then 1 again.
inline constexpr std::uint16_t kLastKey = 32767;
// Half the numbers: beyond that, newer and older cannot be told apart.
inline constexpr std::uint16_t kMaxKeysInFlight = kLastKey / 2;

// Tags what a client did ahead of the server. The default one is no key.
struct Key {
  std::uint16_t number = 0;
  // For a dependent key, the root of its chain.
  std::uint16_t base = 0;
  // The server made it. It names an activation, and never permits prediction.
  bool server_initiated = false;
  // On the server: the client whose key it is.
  ClientId connection = ClientId::none;

  explicit operator bool() const { return number != 0; }
  friend bool operator==(const Key&, const Key&) = default;
};

// A key on the wire, lowest bit first: valid for this connection (1 bit); if valid, has a base (1); server
// initiated (1); if valid, the number (16); if it has one, the base (16).
struct PackedKey {
  std::uint64_t bits = 0;

  // How many of the bits count: 2, 19 or 35.
  int size() const;
  friend bool operator==(PackedKey, PackedKey) = default;
};

// One client's key, packed for another client, is read as no key. A client leaves out the second argument.
PackedKey pack(Key key, ClientId receiver = ClientId::none);
// Stamps the sender on a client's key. Empty if pack() cannot have made the bits.
std::optional<Key> unpack(PackedKey packed, ClientId sender = ClientId::none);

}  // namespace hindsight::prediction
