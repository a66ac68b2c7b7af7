#include "storage/audit/checkpoint.hpp"

#include <algorithm>
#include <charconv>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "storage/audit/base64.hpp"

namespace hindsight::storage {

std::string origin_of(std::string_view log_id) { return "hindsight/" + std::string(log_id); }

Checkpoint Checkpoint::of(std::string_view log_id, std::uint64_t size, const Hash& root,
                          const std::optional<SigningKey>& key) {
  Checkpoint checkpoint{origin_of(log_id), size, root};
  if (key) checkpoint.signatures.push_back(key->sign(checkpoint.body()));
  return checkpoint;
}

std::string Checkpoint::body() const {
  return fmt::format("{}\n{}\n{}\n", origin, size, to_base64(bytes_of(root)));
}

std::string Checkpoint::to_string() const {
  std::string text = body() + (signatures.empty() ? "" : "\n");
  for (const std::string& line : signatures) text += line + '\n';
  return text;
}

bool Checkpoint::is_signed_by(const VerifierKey& key) const {
  return std::ranges::any_of(signatures,
                             [&](const std::string& line) { return key.signed_it(body(), line); });
}

bool Checkpoint::extends(const Checkpoint& earlier, const merkle::NodeLookup& tree) const {
  if (earlier.origin != origin || earlier.size > size) return false;
  return earlier.size == 0 || merkle::verify_consistency(earlier.size, size, earlier.root, root,
                                                         merkle::consistency_proof(earlier.size, size, tree));
}

std::vector<std::pair<std::size_t, std::string_view>> numbered_lines(std::string_view text) {
  text = without_utf8_mark(text);
  std::vector<std::pair<std::size_t, std::string_view>> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!trimmed(line).empty()) lines.emplace_back(number, trimmed(line));
  }
  return lines;
}

std::optional<Hash> parse_hash(std::string_view base64) {
  const std::optional<std::string> bytes = from_base64(base64);
  if (!bytes || bytes->size() != sizeof(Hash)) return std::nullopt;
  Hash hash{};
  std::ranges::copy(*bytes, hash.begin());
  return hash;
}

std::vector<Checkpoint> parse_checkpoints(std::string_view text, std::string_view file) {
  const auto lines = numbered_lines(text);
  std::vector<Checkpoint> checkpoints;
  for (std::size_t at = 0; at < lines.size();) {
    if (lines.size() - at < 3)
      throw Error("{}:{}: a checkpoint has three lines: origin, size and root", file, lines[at].first);
    Checkpoint& checkpoint = checkpoints.emplace_back(Checkpoint{std::string(lines[at].second)});
    const std::string_view size = lines[at + 1].second;
    std::from_chars(size.data(), size.data() + size.size(), checkpoint.size);
    if (std::to_string(checkpoint.size) != size)
      throw Error("{}:{}: this is not a checkpoint's size", file, lines[at + 1].first);
    const std::optional<Hash> root = parse_hash(lines[at + 2].second);
    if (!root) throw Error("{}:{}: this is not a checkpoint's root hash", file, lines[at + 2].first);
    checkpoint.root = *root;
    for (at += 3; at < lines.size() && lines[at].second.starts_with(kSignaturePrefix); ++at) {
      checkpoint.signatures.emplace_back(lines[at].second);
    }
  }
  if (checkpoints.empty()) throw Error("{} holds no checkpoint", file);
  return checkpoints;
}

std::vector<Checkpoint> read_checkpoints(const std::string& file) {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20U;
  return parse_checkpoints(read_small_file(file, kMostBytes), file);
}

}  // namespace hindsight::storage
