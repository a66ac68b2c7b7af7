#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <hindsight/publisher.hpp>

#include "services/cli/flags/command.hpp"

// Every flag by which a command is given keys or a ticket to connect with.
namespace hindsight::cli {

// --server-key and --key.
void add_credential_flags(Command& command, Credentials& credentials);
// Those, and --ticket.
void add_credential_flags(Command& command, PublisherOptions& publisher);

// The keys for reading from one or more recorders, each of which may have a public key of its own.
struct AddressKeys {
  // What the flags are called.
  enum class Spelling : std::uint8_t {
    plain,          // --server-key and --key.
    either,         // The second is also --secret-key.
    key_is_taken,   // It is only --secret-key, since --key is a prediction key.
    both_are_taken  // --input-server-key and --input-key, since the others are for where events are sent.
  };

  std::vector<std::string> server_keys;  // As they were given: keys, or their files.
  std::string secret_key_file;

  void add_to(Command& command, Spelling spelling);
  // For one of the `addresses`. Throws Error unless there is one server key, one for each of them, or none.
  Credentials credentials_for(const std::string& address, const std::vector<std::string>& addresses) const;
  // The flags that would give any reading command the same keys.
  std::vector<std::string> words() const;
};

}  // namespace hindsight::cli
