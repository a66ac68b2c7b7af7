#include "services/cli/publisher_flags.hpp"

#include "schemas/error.hpp"
#include "services/cli/terminal.hpp"

namespace hindsight::cli {

void add_credential_flags(Command& command, Credentials& credentials) {
  Option server = command.option("--server-key", &credentials.server_key, "KEY",
                                 "The recorder's public key, if it has an allow-list");
  Option own = command.option("--key", &credentials.secret_key_file, "FILE",
                              "Our own secret key, from hindsight keygen");
  server.needs(own);
  own.needs(server);
}

std::unique_ptr<Publisher> open_publisher(PublisherOptions options) {
  options.on_problem = print_warning;
  std::string error;
  std::unique_ptr<Publisher> publisher = Publisher::create(std::move(options), &error);
  if (!publisher) throw Error(error);
  return publisher;
}

}  // namespace hindsight::cli
