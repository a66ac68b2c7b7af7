#include "services/cli/flags/credential_flags.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "services/net/connect/curve.hpp"

namespace hindsight::cli {
namespace {

// A public key that was given as itself, or as its file. Many a path of 40 characters would pass for a key,
// so a file comes first.
std::string key_or_its_file(const std::string& given) {
  std::error_code ignored;
  if (curve::is_key(given) && !std::filesystem::exists(given, ignored)) return given;
  return std::string(trimmed(read_small_file(given, 4096)));
}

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

void require_together(Option server, Option own) {
  server.needs(own);
  own.needs(server);
}

}  // namespace

void add_credential_flags(Command& command, Credentials& credentials) {
  const Option server = add_server_key_flag(command, credentials);
  require_together(server, add_own_key_flag(command, credentials));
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

void AddressKeys::add_to(Command& command, Spelling spelling) {
  const char* own_flag = spelling == Spelling::plain ? "--key" : "--key,--secret-key";
  if (spelling == Spelling::key_is_taken) own_flag = "--secret-key";
  if (spelling == Spelling::both_are_taken) own_flag = "--input-key";
  const Option server = command.option(
      spelling == Spelling::both_are_taken ? "--input-server-key" : "--server-key", &server_keys, "KEY",
      "The public key or .pub file of a recorder with an allow-list: one for all addresses, or one for each");
  require_together(server,
                   command.option(own_flag, &secret_key_file, "FILE", "Our own secret key, to read with"));
}

Credentials AddressKeys::credentials_for(const std::string& address,
                                         const std::vector<std::string>& addresses) const {
  if (server_keys.empty()) return {};
  if (server_keys.size() != 1 && server_keys.size() != addresses.size()) {
    throw Error("give one server key for all addresses, or one for each in their order, not {} for {}",
                server_keys.size(), addresses.size());
  }
  const auto place = server_keys.size() == 1 ? 0 : std::ranges::find(addresses, address) - addresses.begin();
  return {key_or_its_file(server_keys.at(place)), secret_key_file};
}

std::vector<std::string> AddressKeys::words() const {
  std::vector<std::string> words;
  for (const std::string& key : server_keys) words.insert(words.end(), {"--server-key", key});
  if (!secret_key_file.empty()) words.insert(words.end(), {"--secret-key", secret_key_file});
  return words;
}

}  // namespace hindsight::cli
