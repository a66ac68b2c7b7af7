#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The messages of ingest.fbs, as values.
namespace hindsight::ingest {

inline constexpr std::uint16_t kProtocolVersion = 1;

struct Offer {
  std::uint16_t version = kProtocolVersion;
  std::uint64_t id = 0;
  std::string ticket{};
};

enum class RefusalKind : std::uint8_t { malformed, conflict, forbidden, over_limit, unavailable, unlisted };

std::string_view to_string(RefusalKind kind);

struct Refusal {
  std::uint64_t id = 0;
  RefusalKind kind = RefusalKind::malformed;
  std::string reason{};

  // A kind that this build does not know counts as passing, which loses nothing.
  bool is_final() const { return kind < RefusalKind::over_limit; }
};

struct Answer {
  std::vector<std::uint64_t> acknowledged{};
  std::vector<Refusal> refused{};
};

std::string encode(const Offer& offer);
std::string encode(const Answer& answer);
std::optional<Offer> decode_offer(std::string_view bytes);
std::optional<Answer> decode_answer(std::string_view bytes);

}  // namespace hindsight::ingest
