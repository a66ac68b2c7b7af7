#pragma once

#include <string>
#include <vector>

namespace hindsight::cluster {

struct NatsOptions {
  std::vector<std::string> urls{};  // Each may list several URLs, separated by commas.
  std::string name = "hindsight";   // What our streams and subjects start with.

  // A private file that holds a .creds file's content, USER:PASSWORD, or a token.
  std::string credentials_file{};
  // An authority, a certificate or one tls:// URL turns TLS on for every server.
  std::string ca_file{};  // Trusted besides the system's authorities.
  std::string certificate_file{};
  std::string certificate_key_file{};
};

}  // namespace hindsight::cluster
