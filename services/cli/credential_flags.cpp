#include "services/cli/credential_flags.hpp"

namespace hindsight::cli {

void add_credential_flags(Command& command, Credentials& credentials) {
  Option server = command.option("--server-key", &credentials.server_key, "KEY",
                                 "The recorder's public key, if it has an allow-list");
  Option own = command.option("--key", &credentials.secret_key_file, "FILE",
                              "Our own secret key, from hindsight keygen");
  server.needs(own);
  own.needs(server);
}

}  // namespace hindsight::cli
