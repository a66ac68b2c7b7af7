#include "replay/check/finding.hpp"

#include <fmt/format.h>

#include <charconv>
#include <tuple>

namespace hindsight::replay {

namespace {

// Unlike std::hash, it is the same in every build. `hash` is that of the bytes before these.
std::uint64_t fnv1a(std::string_view bytes, std::uint64_t hash = 0xCBF29CE484222325U) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  return hash;
}

}  // namespace

std::string Finding::id() const {
  return fmt::format("{:016x}", fnv1a(fmt::format("{}:{}{}:{}{}#{}/{}/{}", match.size(), match, source.size(),
                                                  source, rule->name, seq, subject.number, topic)));
}

Fingerprint Finding::fingerprint() const {
  std::uint64_t hash = fnv1a(rule->name);
  for (const Detail& detail : details) {
    if (!detail.identifies) continue;
    const std::string length = std::to_string(detail.text.size());
    for (const std::string_view piece :
         std::initializer_list<std::string_view>{" ", detail.name, "=", length, ":", detail.text})
      hash = fnv1a(piece, hash);
  }
  return Fingerprint{hash};
}

std::string Finding::bug_name() const {
  std::string name(rule->name);
  for (const Detail& detail : details) {
    if (detail.identifies) name += fmt::format(" {}={}", detail.name, detail.text);
  }
  return name;
}

bool comes_before(const Finding& a, const Finding& b) {
  return std::tie(a.match, a.source, a.seq, a.rule->name, a.subject.number, a.topic) <
         std::tie(b.match, b.source, b.seq, b.rule->name, b.subject.number, b.topic);
}

bool matters_more(const Finding& a, const Finding& b) {
  return a.severity != b.severity ? a.severity < b.severity : comes_before(a, b);
}

std::string_view to_string(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string to_string(Fingerprint fingerprint) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(fingerprint));
}

std::optional<Fingerprint> parse_fingerprint(std::string_view text) {
  std::uint64_t value = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), value, 16).ptr;
  if (text.size() != 16 || end != text.data() + text.size()) return std::nullopt;
  return Fingerprint{value};
}

}  // namespace hindsight::replay
