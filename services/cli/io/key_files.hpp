#pragma once

#include <optional>
#include <string>

#include "storage/audit/note_key.hpp"

namespace hindsight::cli {

// Writes a new file that only its owner can read, and beside it PATH.pub. It never replaces a key.
void write_key_files(const std::string& path, const std::string& secret_key, const std::string& public_key);

// Throws Error unless only its owner can read the file, and it has at most 4,000 bytes.
std::string read_secret_text(const std::string& path);

// Both give nothing for empty text. A verifier key may be given as itself, or as its file.
std::optional<storage::SigningKey> read_signing_key(const std::string& path);
std::optional<storage::VerifierKey> read_verifier_key(const std::string& key_or_path);

}  // namespace hindsight::cli
