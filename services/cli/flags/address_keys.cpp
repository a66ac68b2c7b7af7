#include "services/cli/flags/address_keys.hpp"

#include <algorithm>

#include "base/error/error.hpp"
#include "services/cli/flags/credential_flags.hpp"

namespace hindsight::cli {

void AddressKeys::add_to(Command& command, Spelling spelling) {
  const char* own_flag = spelling == Spelling::plain ? "--key" : "--key,--secret-key";
  if (spelling == Spelling::key_is_taken) own_flag = "--secret-key";
  if (spelling == Spelling::both_are_taken) own_flag = "--input-key";
  Option server = command.option(
      spelling == Spelling::both_are_taken ? "--input-server-key" : "--server-key", &server_keys, "KEY",
      "The public key or .pub file of a recorder with an allow-list: one for all addresses, or one for each");
  Option own = command.option(own_flag, &secret_key_file, "FILE", "Our own secret key, to read with");
  server.needs(own);
  own.needs(server);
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
