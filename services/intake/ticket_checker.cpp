#include "services/intake/ticket_checker.hpp"

#include "services/intake/refused.hpp"

namespace hindsight::intake {

using ingest::RefusalKind;

std::shared_ptr<const net::Ticket> TicketChecker::check(const std::string& jwt,
                                                        const std::string& connection) {
  const std::shared_ptr<const net::TicketKeys> keys = access_->ticket_keys();
  if (!keys) throw Refused(RefusalKind::forbidden, "tickets are not taken here: there is no --ticket-keys");
  const Clock::time_point now = Clock::now();
  forget_old(now);
  const storage::Hash hash = storage::sha256({jwt});
  if (const auto known = good_.find(hash); known != good_.end() && keys->still_trust(*known->second))
    return known->second;

  if (const auto failure = failures_.find(connection);
      failure != failures_.end() && now < failure->second.until) {
    if (failure->second.ticket == hash) throw Refused(RefusalKind::forbidden, "{}", failure->second.reason);
    throw Refused(RefusalKind::over_limit, "after a bad ticket, the next is not looked at for a second");
  }
  access_->refresh();  // Its key may have been added a moment ago.
  try {
    auto ticket = std::make_shared<const net::Ticket>(access_->ticket_keys()->verify(jwt));
    return good_[hash] = std::move(ticket);
  } catch (const Error& error) {
    failures_[connection] = {hash, error.what(), now + std::chrono::seconds(1)};
    throw Refused(RefusalKind::forbidden, "{}", error.what());
  }
}

void TicketChecker::forget_old(Clock::time_point now) {
  constexpr std::size_t kMostRemembered = std::size_t{1} << 18U;
  if (good_.size() >= kMostRemembered) good_.clear();
  if (now < sweep_at_) return;
  sweep_at_ = now + std::chrono::seconds(30);
  erase_if(good_, [time = wall_clock_now()](const auto& entry) { return entry.second->expires <= time; });
  erase_if(failures_, [now](const auto& entry) { return entry.second.until <= now; });
}

}  // namespace hindsight::intake
