#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "services/net/connect/connection.hpp"
#include "services/subscriber/feed_protocol.hpp"

namespace hindsight::feed {

// Throws Error if the credentials cannot be used.
curve::ClientKeys keys_of(const Credentials& credentials);

// What to tell a user whose request for `what`, such as "the subscription", that page refuses.
std::string refusal_text(std::string_view endpoint, std::string_view what, const Page& page);

// A page, with the bytes that its messages point into.
struct Reply {
  std::unique_ptr<std::string> frame;
  Page page;
};

// Asks a recorder one thing at a time, and waits for the answer. It belongs to one thread at a time.
class Caller {
 public:
  // `patience` is how long the recorder may be away or too busy. One that has never answered, this or
  // another caller, is given only a few attempts. Throws Error if the endpoint is malformed.
  Caller(std::string endpoint, curve::ClientKeys keys, std::chrono::milliseconds patience, bool has_answered);

  // Sets the request's version, id and token, and sends it again after any trouble. Throws Error if it is
  // refused, or patience runs out.
  Reply call(FeedRequest request);
  // Gives up once `longest` has passed, even if the recorder is connected.
  Reply call_within(FeedRequest request, std::chrono::milliseconds longest);

 private:
  using Clock = std::chrono::steady_clock;

  void reconnect();
  std::optional<Reply> receive(std::uint64_t id);

  std::string endpoint_;
  std::chrono::milliseconds patience_;
  Connection connection_;
  std::uint64_t last_id_ = 0;
  std::uint64_t token_ = 0;
  bool has_answered_;
};

}  // namespace hindsight::feed
