#pragma once

#include <string>
#include <string_view>

// Ed25519 keys for C2SP signed notes, in the text form that Go's sumdb/note package uses.
namespace hindsight::storage {

class VerifierKey {
 public:
  // NAME+ID+KEY. Throws if it is anything else.
  static VerifierKey parse(std::string_view text);

  std::string to_string() const;
  // Whether `line` is this key's signature of `text`.
  bool signed_it(std::string_view text, std::string_view line) const;

 private:
  friend class SigningKey;
  VerifierKey(std::string name, std::string public_key);

  std::string name_;
  std::string public_key_;
  std::string id_;  // 4 bytes.
};

class SigningKey {
 public:
  // Throws if the name is empty, or has a space or a plus sign.
  static SigningKey generate(const std::string& name);
  // PRIVATE+KEY+NAME+ID+KEY. Throws, without quoting it, if it is anything else.
  static SigningKey parse(std::string_view text);

  std::string to_secret_string() const;
  const VerifierKey& verifier() const { return verifier_; }
  // A signature line, with no newline.
  std::string sign(std::string_view text) const;

 private:
  SigningKey(const std::string& name, std::string seed);

  std::string seed_;
  VerifierKey verifier_;
};

// What every signature line starts with: an em dash and a space.
inline constexpr std::string_view kSignaturePrefix = "\xE2\x80\x94 ";

}  // namespace hindsight::storage
