#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <hindsight/credentials.hpp>

// ZeroMQ CURVE keys, as 40 characters of Z85. No message here ever quotes a secret one.
namespace hindsight::curve {

struct KeyPair {
  std::string public_key;
  std::string secret_key;
};

// False, with the reason, if ZeroMQ was built without CURVE.
bool is_available(std::string& error);
// CURVE must be available.
KeyPair generate_key_pair();
bool is_key(std::string_view text);

// The content of a file that only its owner can read, or nothing and the reason.
std::optional<std::string> read_private_file(const std::string& path, std::string& error);
std::optional<KeyPair> read_key_pair(const std::string& secret_key_file, std::string& error);

// What a connecting socket needs. With no server key, the connection is plain.
struct ClientKeys {
  std::string server_key{};
  KeyPair own{};

  static std::optional<ClientKeys> load(const Credentials& credentials, std::string& error);
  // For the bearer of a ticket, who needs no key of its own: one is made up if there is none.
  static std::optional<ClientKeys> load_for_ticket(const Credentials& credentials, std::string& error);
  bool apply_to(void* socket) const;
};

}  // namespace hindsight::curve
