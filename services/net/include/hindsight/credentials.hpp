#pragma once

#include <string>

namespace hindsight {

// For a recorder that has a key. `hindsight keygen` makes keys. With both empty, the connection is
// plain.
struct Credentials {
  std::string server_key{};       // The recorder's public key: 40 characters.
  std::string secret_key_file{};  // Our own key, in a file that only its owner can read. A ticket needs none.
};

}  // namespace hindsight
