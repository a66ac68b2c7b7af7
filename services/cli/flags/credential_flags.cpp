#include "services/cli/flags/credential_flags.hpp"

#include <filesystem>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "services/net/connect/curve.hpp"

namespace hindsight::cli {

// Many a path of 40 characters would pass for a key, so a file comes first.
std::string key_or_its_file(const std::string& given) {
  std::error_code ignored;
  if (curve::is_key(given) && !std::filesystem::exists(given, ignored)) return given;
  return std::string(trimmed(read_small_file(given, 4096)));
}

namespace {

// Every JWT starts so, which is {" in base64.
std::string ticket_or_its_file(const std::string& given) {
  constexpr std::size_t kMostBytes = 16384;
  if (given.starts_with("eyJ")) return given;
  std::string ticket(trimmed(without_utf8_mark(read_small_file(given, kMostBytes))));
  if (ticket.empty()) throw Error("{} has no ticket in it", given);
  return ticket;
}

Option add_server_key_flag(Command& command, Credentials& credentials) {
  return command
      .option("--server-key", &credentials.server_key, "KEY",
              "The recorder's public key or its .pub file, if it has one")
      .read_with(key_or_its_file);
}

Option add_own_key_flag(Command& command, Credentials& credentials) {
  return command.option("--key", &credentials.secret_key_file, "FILE",
                        "Our own secret key, from hindsight keygen");
}

}  // namespace

void add_credential_flags(Command& command, Credentials& credentials) {
  Option server = add_server_key_flag(command, credentials);
  server.needs(add_own_key_flag(command, credentials).needs(server));
}

void add_credential_flags(Command& command, PublisherOptions& publisher) {
  const Option server = add_server_key_flag(command, publisher.credentials);
  add_own_key_flag(command, publisher.credentials).needs(server);
  command
      .option("--ticket", &publisher.ticket, "TICKET",
              "In place of --key: a ticket, or a file that holds one")
      .read_with(ticket_or_its_file)
      .needs(server);
}

}  // namespace hindsight::cli
