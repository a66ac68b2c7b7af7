#include "services/cli/flags/credential_flags.hpp"

#include <filesystem>

#include "base/os/file.hpp"
#include "base/text/keyword.hpp"
#include "services/net/connect/curve.hpp"

namespace hindsight::cli {
namespace {

// Many a path of 40 characters would pass for a key, so a file comes first.
std::string key_or_its_file(const std::string& given) {
  std::error_code ignored;
  if (curve::is_key(given) && !std::filesystem::exists(given, ignored)) return given;
  return std::string(trimmed(read_small_file(given, 4096)));
}

}  // namespace

void add_credential_flags(Command& command, Credentials& credentials) {
  Option server = command
                      .option("--server-key", &credentials.server_key, "KEY",
                              "The recorder's public key or its .pub file, if it has an allow-list")
                      .read_with(key_or_its_file);
  Option own = command.option("--key", &credentials.secret_key_file, "FILE",
                              "Our own secret key, from hindsight keygen");
  server.needs(own);
  own.needs(server);
}

}  // namespace hindsight::cli
