#include "services/cli/io/key_files.hpp"

#include <fcntl.h>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "base/text/keyword.hpp"
#include "services/net/listen/private_file.hpp"

namespace hindsight::cli {

void write_key_files(const std::string& path, const std::string& secret_key, const std::string& public_key) {
  File secret(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  secret.write(secret_key + '\n');
  secret.sync();
  File(path + ".pub", O_WRONLY | O_CREAT | O_TRUNC).write(public_key + '\n');
}

std::string read_secret_text(const std::string& path) {
  constexpr std::size_t kMostBytes = 4000;  // Less than is read, so that a longer file is noticed.
  std::string text = net::read_private_text(path);
  if (text.size() > kMostBytes) throw Error("{} is longer than {} bytes", path, kMostBytes);
  return text;
}

std::optional<storage::SigningKey> read_signing_key(const std::string& path) {
  if (path.empty()) return std::nullopt;
  const std::string text = read_secret_text(path);
  try {
    return storage::SigningKey::parse(text);
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

std::optional<storage::VerifierKey> read_verifier_key(const std::string& key_or_path) {
  if (key_or_path.empty()) return std::nullopt;
  std::error_code ignored;
  const bool is_file =
      key_or_path.find('+') == std::string::npos || std::filesystem::exists(key_or_path, ignored);
  return storage::VerifierKey::parse(trimmed(is_file ? read_small_file(key_or_path, 4096) : key_or_path));
}

}  // namespace hindsight::cli
