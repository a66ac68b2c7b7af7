#include "replay/check/finding.hpp"

#include <fmt/core.h>

#include <tuple>

namespace hindsight::replay {

std::string Finding::id() const {
  // FNV-1a, since std::hash may change between builds.
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : fmt::format("{}:{}{}:{}{}#{}/{}/{}", match.size(), match, source.size(), source,
                                     rule->name, seq, subject.number, topic)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  }
  return fmt::format("{:016x}", hash);
}

bool comes_before(const Finding& a, const Finding& b) {
  return std::tie(a.match, a.source, a.seq, a.rule->name, a.subject.number, a.topic) <
         std::tie(b.match, b.source, b.seq, b.rule->name, b.subject.number, b.topic);
}

bool matters_more(const Finding& a, const Finding& b) {
  return a.severity != b.severity ? a.severity < b.severity : comes_before(a, b);
}

std::string_view to_string(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

}  // namespace hindsight::replay
