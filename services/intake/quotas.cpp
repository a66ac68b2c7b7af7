#include "services/intake/quotas.hpp"

#include <algorithm>

namespace hindsight::intake {

using ingest::RefusalKind;
using Seconds = std::chrono::duration<double>;

void Quotas::charge(const Permit& permit, std::uint64_t bytes, Clock::time_point now) {
  const Quota& quota = permit.is_a_servers() ? server_quota_ : quota_;
  if (!quota.bytes_a_day && !quota.bytes_a_second) return;
  const std::scoped_lock lock(mutex_);
  Usage& usage = usage_of(permit, now);
  if (quota.bytes_a_day && usage.bytes + bytes > *quota.bytes_a_day) throw QuotaUsedUp(*quota.bytes_a_day);
  if (quota.bytes_a_second) {
    // Only what was sent before counts, so that a batch larger than the burst can still get through.
    if (usage.paid_up_at > now + Seconds(kBurstSeconds))
      throw Refused(RefusalKind::over_limit, "it is past the quota of {} bytes a second",
                    *quota.bytes_a_second);
    const Seconds cost(static_cast<double>(bytes) / static_cast<double>(*quota.bytes_a_second));
    usage.paid_up_at = std::max(usage.paid_up_at, now) + std::chrono::ceil<Clock::duration>(cost);
  }
  usage.bytes += bytes;
}

void Quotas::refund(const std::string& account, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto usage = usages_.find(account); usage != usages_.end())
    usage->second.bytes -= std::min(bytes, usage->second.bytes);
}

void Quotas::count_source(const Permit& permit, const std::string& source, Clock::time_point now) {
  if (!permit.ticket) return;
  const std::size_t hash = std::hash<std::string>()(source);
  const std::scoped_lock lock(mutex_);
  std::vector<std::size_t>& sources = usage_of(permit, now).sources;
  if (std::ranges::find(sources, hash) != sources.end()) return;
  if (sources.size() == kMostSourcesOfATicket)
    throw Refused(RefusalKind::forbidden, "a ticket may open at most {} sources", kMostSourcesOfATicket);
  sources.push_back(hash);
}

Quotas::Usage& Quotas::usage_of(const Permit& permit, Clock::time_point now) {
  if (now >= sweep_at_) {
    sweep_at_ = now + std::chrono::minutes(1);
    erase_if(usages_, [now](const auto& entry) { return entry.second.forget_at <= now; });
  }
  Usage& usage = usages_[permit.account];
  if (usage.forget_at > now) return usage;
  WallTime::duration life = std::chrono::days(1);
  if (permit.ticket) life = std::min(life, permit.ticket->expires - wall_clock_now());
  return usage = {now + life};
}

}  // namespace hindsight::intake
