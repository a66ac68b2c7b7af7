#include "services/net/tickets/ticket_keys.hpp"

#include <jwt.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::net {
namespace {

constexpr std::size_t kMostKeys = 8;
constexpr std::size_t kMostTicketBytes = 8192;

template <auto Free>
struct Freer {
  void operator()(auto* pointer) const { Free(pointer); }
};
using Bio = std::unique_ptr<BIO, Freer<BIO_free>>;
using OpenSslKey = std::unique_ptr<EVP_PKEY, Freer<EVP_PKEY_free>>;
using Jwt = std::unique_ptr<jwt_t, Freer<jwt_free>>;
using JwtText = std::unique_ptr<char, Freer<std::free>>;

Bio reader_of(std::string_view text) {
  return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Without it OpenSSL would ask the terminal for an encrypted key's password.
int give_no_password(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*context*/) { return -1; }

template <class Write>
std::string written_by(Write write) {
  const Bio memory(BIO_new(BIO_s_mem()));
  char* text = nullptr;
  if (write(memory.get()) != 1) throw Error("OpenSSL cannot write a key");
  const long size = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

std::string public_pem_of(EVP_PKEY& key) {
  return written_by([&](BIO* out) { return PEM_write_bio_PUBKEY(out, &key); });
}

std::string algorithm_of(const EVP_PKEY& key) {
  constexpr int kFewestRsaBits = 2048;
  if (EVP_PKEY_is_a(&key, "RSA") == 1 && EVP_PKEY_get_bits(&key) >= kFewestRsaBits) return "RS256";
  std::array<char, 64> curve{};
  if (EVP_PKEY_get_group_name(&key, curve.data(), curve.size(), nullptr) == 1 &&
      std::string_view(curve.data()) == SN_X9_62_prime256v1)
    return "ES256";
  throw Error("it is neither on the curve P-256, for ES256, nor RSA of at least {} bits, for RS256",
              kFewestRsaBits);
}

// Null if it is not a JWT, or if there is a key and the signature is not its.
Jwt decode(const std::string& jwt, std::string_view pem) {
  jwt_t* decoded = nullptr;
  const int failure = jwt_decode(&decoded, jwt.c_str(), reinterpret_cast<const unsigned char*>(pem.data()),
                                 static_cast<int>(pem.size()));
  ERR_clear_error();  // What is left there would be blamed on this thread's next use of TLS.
  return Jwt(failure == 0 ? decoded : nullptr);
}

}  // namespace

TicketKeys TicketKeys::parse(std::string_view pem, const std::string& origin) {
  constexpr std::string_view kBegin = "-----BEGIN ";
  TicketKeys keys;
  // Each block is read alone, since OpenSSL passes over one that it cannot use without a word.
  for (std::size_t start = pem.find(kBegin); start != std::string_view::npos;) {
    const std::size_t next = pem.find(kBegin, start + 1);
    const std::string_view block = pem.substr(start, next - start);
    start = next;
    try {
      if (keys.size() == kMostKeys) throw Error("at most {} may be in use at once", kMostKeys);
      if (!block.substr(kBegin.size()).starts_with("PUBLIC KEY-"))
        throw Error("it is not a PUBLIC KEY; openssl pkey -pubout gives that of a secret key");
      const OpenSslKey key(PEM_read_bio_PUBKEY(reader_of(block).get(), nullptr, give_no_password, nullptr));
      ERR_clear_error();
      if (!key) throw Error("it is damaged");
      keys.keys_.push_back({public_pem_of(*key), algorithm_of(*key)});
    } catch (const Error& error) {
      throw Error("{}: key {}: {}", origin, keys.size() + 1, error.what());
    }
  }
  if (keys.keys_.empty())
    throw Error("{} has no key in it: each starts with {}PUBLIC KEY-----", origin, kBegin);
  return keys;
}

Ticket TicketKeys::verify(const std::string& jwt) const {
  if (jwt.size() > kMostTicketBytes) throw Error("the ticket is longer than {} bytes", kMostTicketBytes);
  const bool is_compact = std::ranges::count(jwt, '.') == 2 && std::ranges::all_of(jwt, [](char letter) {
                            return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' ||
                                   letter == '_' || letter == '.';
                          });
  if (!is_compact) throw Error("the ticket is not a JWT");
  for (const Key& key : keys_) {
    const Jwt decoded = decode(jwt, key.pem);
    // The library believes the ticket's own word on its algorithm, and would take a public key for an HMAC's
    // secret.
    if (!decoded || key.algorithm != jwt_alg_str(jwt_get_alg(decoded.get()))) continue;
    if (JwtText(jwt_get_headers_json(decoded.get(), "crit")))
      throw Error("the ticket's header has \"crit\", and no extension is understood");
    const JwtText claims(jwt_get_grants_json(decoded.get(), nullptr));
    Ticket ticket = read_claims(claims ? claims.get() : "");
    ticket.signer = key.signer;
    return ticket;
  }
  refuse_unverified(jwt);
}

bool TicketKeys::still_trust(const Ticket& ticket) const {
  return std::ranges::find(keys_, ticket.signer, &Key::signer) != keys_.end();
}

void TicketKeys::refuse_unverified(const std::string& jwt) const {
  const Jwt decoded = decode(jwt, {});
  if (!decoded) throw Error("the ticket cannot be read: it is damaged, or is not signed with ES256 or RS256");
  const char* stated = jwt_get_header(decoded.get(), "alg");
  const std::string algorithm = stated != nullptr ? stated : "none";
  if (std::ranges::find(keys_, algorithm, &Key::algorithm) == keys_.end())
    throw Error("the ticket's algorithm is {}, and no key here is for that", in_quotes(algorithm));
  throw Error(
      "the ticket's signature is wrong: it was altered, or signed with a key that is not trusted here");
}

TicketKeyPair generate_ticket_key_pair() {
  const OpenSslKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  if (!key) throw Error("OpenSSL cannot make a key");
  const auto write_secret = [&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  };
  return {written_by(write_secret), public_pem_of(*key)};
}

std::string sign_ticket(const Ticket& ticket, const std::string& secret_pem) {
  const std::string claims = claims_of(ticket);
  read_claims(claims);
  const OpenSslKey key(
      PEM_read_bio_PrivateKey(reader_of(secret_pem).get(), nullptr, give_no_password, nullptr));
  if (!key) throw Error("the key is not an unencrypted secret key in PEM; hindsight ticket keygen makes one");
  jwt_t* made = nullptr;
  jwt_new(&made);
  const Jwt jwt(made);
  const bool is_ready = jwt && jwt_add_grants_json(made, claims.c_str()) == 0 &&
                        jwt_set_alg(made, jwt_str_alg(algorithm_of(*key).c_str()),
                                    reinterpret_cast<const unsigned char*>(secret_pem.data()),
                                    static_cast<int>(secret_pem.size())) == 0;
  const JwtText text(is_ready ? jwt_encode_str(made) : nullptr);
  if (!text) throw Error("the ticket cannot be signed");
  return text.get();
}

}  // namespace hindsight::net
