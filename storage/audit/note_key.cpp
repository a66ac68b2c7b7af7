#include "storage/audit/note_key.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "storage/audit/base64.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::storage {
namespace {

constexpr std::string_view kEd25519 = "\x01";
constexpr std::string_view kSecretPrefix = "PRIVATE+KEY+";
constexpr std::size_t kEd25519KeyBytes = 32;
constexpr std::size_t kSignatureBytes = 64;
constexpr std::size_t kKeyIdBytes = 4;

using KeyHandle = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using DigestHandle = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* writable_data(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

void expect_openssl(bool worked) {
  if (!worked) throw Error("OpenSSL could not use an Ed25519 key");
}

KeyHandle private_key_of(std::string_view seed) {
  return {EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, unsigned_data(seed), seed.size()),
          &EVP_PKEY_free};
}

std::string public_key_of(std::string_view seed) {
  const KeyHandle key = private_key_of(seed);
  std::string public_key(kEd25519KeyBytes, '\0');
  std::size_t size = public_key.size();
  expect_openssl(key && EVP_PKEY_get_raw_public_key(key.get(), writable_data(public_key), &size) == 1);
  return public_key;
}

std::string key_text(std::string_view name, std::string_view id, std::string_view key) {
  std::string text = std::string(name) + '+';
  for (const char byte : id) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text + '+' + to_base64(std::string(kEd25519).append(key));
}

// The name and key of NAME+ID+KEY.
std::optional<std::pair<std::string, std::string>> split_key_text(std::string_view text) {
  const std::size_t name_end = text.find('+');
  const std::size_t key_start = name_end + 2 * kKeyIdBytes + 2;
  if (name_end == std::string_view::npos || key_start > text.size()) return std::nullopt;
  const std::optional<std::string> key = from_base64(text.substr(key_start));
  if (!key || key->size() != 1 + kEd25519KeyBytes) return std::nullopt;
  return std::pair(std::string(text.substr(0, name_end)), key->substr(1));
}

}  // namespace

VerifierKey::VerifierKey(std::string name, std::string public_key)
    : name_(std::move(name)),
      public_key_(std::move(public_key)),
      id_(sha256({name_, "\n", kEd25519, public_key_}).data(), kKeyIdBytes) {}

VerifierKey VerifierKey::parse(std::string_view text) {
  if (const auto parts = split_key_text(text)) {
    VerifierKey key(parts->first, parts->second);
    if (key.to_string() == text) return key;
  }
  throw Error("that is not a verifier key, which audit keygen prints as NAME+ID+KEY");
}

std::string VerifierKey::to_string() const { return key_text(name_, id_, public_key_); }

bool VerifierKey::signed_it(std::string_view text, std::string_view line) const {
  const std::string prefix = std::string(kSignaturePrefix) + name_ + ' ';
  const std::optional<std::string> signature =
      line.starts_with(prefix) ? from_base64(line.substr(prefix.size())) : std::nullopt;
  if (!signature || signature->size() != kKeyIdBytes + kSignatureBytes || !signature->starts_with(id_))
    return false;
  const KeyHandle key(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, unsigned_data(public_key_), public_key_.size()),
      &EVP_PKEY_free);
  const DigestHandle context(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  expect_openssl(key && context &&
                 EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1);
  return EVP_DigestVerify(context.get(), unsigned_data(*signature) + kKeyIdBytes, kSignatureBytes,
                          unsigned_data(text), text.size()) == 1;
}

SigningKey::SigningKey(const std::string& name, std::string seed)
    : seed_(std::move(seed)), verifier_(name, public_key_of(seed_)) {}

SigningKey SigningKey::generate(const std::string& name) {
  if (name.empty() || !std::ranges::all_of(
                          name, [](char letter) { return letter > ' ' && letter <= '~' && letter != '+'; })) {
    throw Error("a key's name is printable ASCII with no space or plus sign, unlike {}", in_quotes(name));
  }
  std::string seed(kEd25519KeyBytes, '\0');
  expect_openssl(RAND_priv_bytes(writable_data(seed), kEd25519KeyBytes) == 1);
  return {name, seed};
}

SigningKey SigningKey::parse(std::string_view text) {
  if (const auto parts = text.starts_with(kSecretPrefix) ? split_key_text(text.substr(kSecretPrefix.size()))
                                                         : std::nullopt) {
    SigningKey key(parts->first, parts->second);
    if (key.to_secret_string() == text) return key;
  }
  throw Error("it does not hold a signing key; audit keygen makes one");
}

std::string SigningKey::to_secret_string() const {
  return std::string(kSecretPrefix) + key_text(verifier_.name_, verifier_.id_, seed_);
}

std::string SigningKey::sign(std::string_view text) const {
  const KeyHandle key = private_key_of(seed_);
  const DigestHandle context(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  std::string signature(kSignatureBytes, '\0');
  std::size_t size = signature.size();
  expect_openssl(
      key && context && EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
      EVP_DigestSign(context.get(), writable_data(signature), &size, unsigned_data(text), text.size()) == 1);
  return std::string(kSignaturePrefix) + verifier_.name_ + ' ' + to_base64(verifier_.id_ + signature);
}

}  // namespace hindsight::storage
