#include "services/net/connect/curve.hpp"

#include <zmq.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "base/text/keyword.hpp"
#include "base/text/utf8_path.hpp"

namespace hindsight::curve {
namespace {

constexpr std::size_t kKeyCharacters = 40;

}  // namespace

bool is_available(std::string& error) {
  if (zmq_has("curve") != 0) return true;
  error =
      "this ZeroMQ was built without CURVE, so it cannot use keys; link one that was built with libsodium";
  return false;
}

KeyPair generate_key_pair() {
  std::array<char, kKeyCharacters + 1> public_key{};
  std::array<char, kKeyCharacters + 1> secret_key{};
  // A key that starts with a dash would pass for a flag.
  while (zmq_curve_keypair(public_key.data(), secret_key.data()) == 0 && public_key[0] == '-') {
  }
  return {public_key.data(), secret_key.data()};
}

bool is_key(std::string_view text) {
  std::array<std::uint8_t, 32> binary{};
  return text.size() == kKeyCharacters && text.find('\0') == std::string_view::npos &&
         zmq_z85_decode(binary.data(), std::string(text).c_str()) != nullptr;
}

std::optional<std::string> read_private_file(const std::string& path, std::string& error) {
  namespace fs = std::filesystem;
  std::error_code failure;
  const fs::file_status status = fs::status(path_of(path), failure);
  std::ifstream file(path_of(path), std::ios::binary);
  if (failure || fs::is_directory(status) || !file) {
    error = "cannot read the key file " + path + (failure ? ": " + failure.message() : "");
    return std::nullopt;
  }
#ifndef _WIN32  // Windows keeps this in access lists, which the standard library cannot see.
  if ((status.permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
    error = "the key file " + path + " is open to other users; run: chmod 600 " + path;
    return std::nullopt;
  }
#endif
  std::array<char, 16384> content{};
  file.read(content.data(), content.size());
  return std::string(trimmed({content.data(), static_cast<std::size_t>(file.gcount())}));
}

std::optional<KeyPair> read_key_pair(const std::string& secret_key_file, std::string& error) {
  if (!is_available(error)) return std::nullopt;
  const std::optional<std::string> secret = read_private_file(secret_key_file, error);
  if (!secret) return std::nullopt;
  std::array<char, kKeyCharacters + 1> public_key{};
  if (!is_key(*secret) || zmq_curve_public(public_key.data(), secret->c_str()) != 0) {
    error = secret_key_file + " does not hold a key; hindsight keygen makes one";
    return std::nullopt;
  }
  return KeyPair{public_key.data(), *secret};
}

std::optional<ClientKeys> ClientKeys::load(const Credentials& credentials, std::string& error) {
  if (credentials.server_key.empty() && credentials.secret_key_file.empty()) return ClientKeys{};
  if (!is_key(credentials.server_key) || credentials.secret_key_file.empty()) {
    error =
        "a secure connection needs both the recorder's public key, of 40 characters, and a secret key file "
        "or a ticket";
    return std::nullopt;
  }
  const std::optional<KeyPair> own = read_key_pair(credentials.secret_key_file, error);
  return own ? std::optional(ClientKeys{credentials.server_key, *own}) : std::nullopt;
}

std::optional<ClientKeys> ClientKeys::load_for_ticket(const Credentials& credentials, std::string& error) {
  if (!is_key(credentials.server_key)) {
    error = "a ticket is only sent encrypted, so it needs the recorder's public key, of 40 characters";
    return std::nullopt;
  }
  if (!credentials.secret_key_file.empty()) return load(credentials, error);
  if (!is_available(error)) return std::nullopt;
  return ClientKeys{credentials.server_key, generate_key_pair()};
}

bool ClientKeys::apply_to(void* socket) const {
  const auto set = [socket](int option, const std::string& key) {
    return zmq_setsockopt(socket, option, key.c_str(), key.size() + 1) == 0;
  };
  return server_key.empty() ||
         (set(ZMQ_CURVE_SERVERKEY, server_key) && set(ZMQ_CURVE_PUBLICKEY, own.public_key) &&
          set(ZMQ_CURVE_SECRETKEY, own.secret_key));
}

}  // namespace hindsight::curve
