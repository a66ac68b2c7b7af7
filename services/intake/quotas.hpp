#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "services/intake/permit.hpp"
#include "services/intake/refused.hpp"

namespace hindsight::intake {

// What one key or ticket may send. What is absent has no limit.
struct Quota {
  std::optional<std::uint64_t> bytes_a_day{};  // The day begins with its first batch.
  std::optional<std::uint64_t> bytes_a_second{};
};

// For a publisher it is as final as any other refusal that is `forbidden`, but HTTP has a status for it.
class QuotaUsedUp : public Refused {
 public:
  explicit QuotaUsedUp(std::uint64_t bytes)
      : Refused(ingest::RefusalKind::forbidden, "it would pass the quota of {} bytes a day", bytes) {}
};

// Counts what each account has sent, in memory only. Any thread may call it, and it refuses by throwing
// Refused.
class Quotas {
 public:
  using Clock = std::chrono::steady_clock;

  // An account that has been quiet may send this much of its rate at once.
  static constexpr double kBurstSeconds = 10;
  // Each restart of a player's game is a source, and enough of them would make the match too large to verify.
  static constexpr std::size_t kMostSourcesOfATicket = 64;

  Quotas(Quota quota, Quota server_quota) : quota_(quota), server_quota_(server_quota) {}

  // Refuses as `over_limit` past the rate, and with QuotaUsedUp past the day's bytes. It then counts nothing.
  void charge(const Permit& permit, std::uint64_t bytes, Clock::time_point now);
  // Takes back the charge for bytes that must be sent again through no fault of their sender's.
  void refund(const std::string& account, std::uint64_t bytes);
  // Refuses as `forbidden` a ticket's source beyond kMostSourcesOfATicket. A key has no such limit.
  void count_source(const Permit& permit, const std::string& source, Clock::time_point now);

 private:
  struct Usage {
    Clock::time_point forget_at;  // When its day ends, or its ticket expires.
    std::uint64_t bytes = 0;
    // When what it has sent so far will have been paid for, at its rate.
    Clock::time_point paid_up_at{};
    std::vector<std::size_t> sources{};  // Hashes of their names.
  };

  Usage& usage_of(const Permit& permit, Clock::time_point now);

  Quota quota_;
  Quota server_quota_;
  std::mutex mutex_;
  boost::unordered_flat_map<std::string, Usage> usages_;
  Clock::time_point sweep_at_;
};

}  // namespace hindsight::intake
