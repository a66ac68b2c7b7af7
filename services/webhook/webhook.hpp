#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <random>

#include "services/webhook/http_text.hpp"

namespace httplib {
class Client;
}

namespace hindsight::webhook {

struct WebhookOptions {
  Url url{};
  Headers headers{};
  std::chrono::milliseconds timeout{30'000};  // For one request, from connecting to the end of its answer.
  // How long one post may keep failing. With none, it is tried for ever.
  std::optional<std::chrono::milliseconds> patience{};
  // Hears of a failure at once, of further ones once a minute, and of the success that ends them. It is told
  // only the URL's origin, since the rest may be secret.
  std::function<void(std::string_view)> warn{};
  std::function<bool()> should_stop{};
};

struct Post {
  std::string id;  // By which the receiver can drop a repeat.
  std::string content_type;
  std::string body;
};

// Posts to one URL, over a connection that it keeps open. It belongs to one thread. The process must ignore
// SIGPIPE.
class Webhook {
 public:
  explicit Webhook(WebhookOptions options);
  ~Webhook();

  // Tries, with growing pauses, until the receiver answers with a status of 2xx. Returns false if it is told
  // to stop first; a request that is under way then has two seconds more. Throws Error if patience runs out.
  bool deliver(const Post& post);

 private:
  using Clock = std::chrono::steady_clock;

  struct Failure {
    std::string reason;
    std::optional<std::chrono::seconds> retry_after{};
  };

  std::optional<Failure> attempt(const Post& post);
  void report(const std::string& reason, Clock::duration pause);

  WebhookOptions options_;
  std::unique_ptr<httplib::Client> client_;
  std::minstd_rand random_{std::random_device()()};
  Clock::time_point report_at_{};
  std::uint64_t unreported_ = 0;  // Failures since the last report.
  bool owes_good_news_ = false;
};

}  // namespace hindsight::webhook
