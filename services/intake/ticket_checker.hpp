#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <chrono>
#include <memory>
#include <string>

#include "services/net/listen/access_control.hpp"
#include "storage/tree/sha256.hpp"

namespace hindsight::intake {

// Checks tickets' signatures. A ticket comes with every batch and a check is slow, so it remembers the good
// ones, and makes a connection that showed a bad one wait a second before it tries another. It belongs to one
// thread.
class TicketChecker {
 public:
  explicit TicketChecker(const net::AccessControl& access) : access_(&access) {}

  // The ticket may have expired. Throws Refused unless a key that is trusted now signed it.
  std::shared_ptr<const net::Ticket> check(const std::string& jwt, const std::string& connection);

 private:
  using Clock = std::chrono::steady_clock;

  struct Failure {
    storage::Hash ticket{};
    std::string reason;
    Clock::time_point until;
  };

  void forget_old(Clock::time_point now);

  const net::AccessControl* access_;
  boost::unordered_flat_map<storage::Hash, std::shared_ptr<const net::Ticket>> good_;
  boost::unordered_flat_map<std::string, Failure> failures_;  // By connection.
  Clock::time_point sweep_at_;
};

}  // namespace hindsight::intake
