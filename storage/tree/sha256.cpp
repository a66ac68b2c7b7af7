#include "storage/tree/sha256.hpp"

#include <openssl/evp.h>

#include <memory>

#include "base/error/error.hpp"

namespace hindsight::storage {

Hash sha256(std::initializer_list<std::string_view> parts) {
  // Looking the algorithm up costs more than hashing a tree node, so each thread does it once.
  thread_local const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> algorithm(
      EVP_MD_fetch(nullptr, "SHA256", nullptr), &EVP_MD_free);
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                                     &EVP_MD_CTX_free);
  Hash hash{};
  bool ok = context && EVP_DigestInit_ex2(context.get(), algorithm.get(), nullptr) == 1;
  for (const std::string_view part : parts)
    ok = ok && EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1;
  ok = ok && EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(hash.data()), nullptr) == 1;
  if (!ok) throw Error("OpenSSL could not compute SHA-256");
  return hash;
}

}  // namespace hindsight::storage
