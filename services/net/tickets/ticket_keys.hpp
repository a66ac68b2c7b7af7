#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "services/net/tickets/ticket.hpp"

// The keys that sign tickets, as PEM. A key has one algorithm: ES256 if it is on the curve P-256, and RS256
// if it is RSA.
namespace hindsight::net {

// The public keys whose tickets are believed.
class TicketKeys {
 public:
  // `pem` is one PUBLIC KEY block after another. Throws, naming `origin` and the key.
  static TicketKeys parse(std::string_view pem, const std::string& origin);

  // Throws Error, with the reason, unless one of the keys signed `jwt` and it is a ticket. It does not look
  // at the time. It takes about a millisecond for each key that it tries.
  Ticket verify(const std::string& jwt) const;
  // Whether the key that an earlier verify() found is among these.
  bool still_trust(const Ticket& ticket) const;
  std::size_t size() const { return keys_.size(); }

 private:
  struct Key {
    std::string pem;
    std::string algorithm;
    std::size_t signer = std::hash<std::string>()(pem);
  };

  [[noreturn]] void refuse_unverified(const std::string& jwt) const;

  std::vector<Key> keys_;
};

struct TicketKeyPair {
  std::string secret_pem;
  std::string public_pem;
};

TicketKeyPair generate_ticket_key_pair();
// Throws Error if the key cannot sign, or a recorder would refuse the claims.
std::string sign_ticket(const Ticket& ticket, const std::string& secret_pem);

}  // namespace hindsight::net
