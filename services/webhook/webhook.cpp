#include "services/webhook/webhook.hpp"

#include <httplib.h>

#include <future>
#include <thread>

#include "base/error/error.hpp"
#include "base/terminal/text_table.hpp"

namespace hindsight::webhook {
namespace {

constexpr std::chrono::milliseconds kFirstPause(250);
constexpr std::chrono::milliseconds kLongestPause(30'000);
constexpr std::chrono::milliseconds kLookInterval(50);

// The user's URL goes out as it was written. Later versions of the library have renamed the call.
template <class Client>
void leave_paths_alone(Client& client) {
  if constexpr (requires { client.set_path_encode(false); }) {
    client.set_path_encode(false);
  } else {
    client.set_url_encode(false);
  }
}

std::string failure_text(httplib::Error error) {
  if (error == httplib::Error::Connection) return "cannot connect";
  if (error == httplib::Error::Read || error == httplib::Error::Write) return "the connection broke";
  if (error == httplib::Error::SSLConnection) return "the TLS handshake failed";
  if (error == httplib::Error::SSLServerVerification)
    return "its certificate is not trusted, or is for another host; SSL_CERT_FILE can name its authority";
  return "the request failed: " + httplib::to_string(error);
}

}  // namespace

Webhook::Webhook(WebhookOptions options)
    : options_(std::move(options)), client_(std::make_unique<httplib::Client>(options_.url.origin)) {
  if (!client_->is_valid()) throw Error("cannot make an HTTP client for {}", options_.url.origin);
  client_->set_keep_alive(true);
  client_->set_tcp_nodelay(true);
  client_->set_decompress(false);
  // Connecting cannot be broken off, so it must not hold up a stop for long.
  client_->set_connection_timeout(
      std::min<std::chrono::milliseconds>(options_.timeout, std::chrono::seconds(5)));
  // attempt() has a deadline for the whole request, which must come before these.
  client_->set_read_timeout(2 * options_.timeout);
  client_->set_write_timeout(2 * options_.timeout);
  leave_paths_alone(*client_);
}

Webhook::~Webhook() = default;

std::optional<Webhook::Failure> Webhook::attempt(const Post& post) {
  httplib::Request request;
  request.method = "POST";
  request.path = options_.url.target;
  request.headers = {options_.headers.begin(), options_.headers.end()};
  request.set_header("Content-Type", post.content_type);
  request.set_header("Idempotency-Key", post.id);
  if (!request.has_header("User-Agent")) request.set_header("User-Agent", "hindsight");
  request.body = post.body;
  request.content_receiver = [](auto...) { return true; };  // The answer's body is dropped as it comes.

  // The library's timeouts are for each read, so a receiver that trickles could hold it for ever.
  auto answer = std::async(std::launch::async, [&] { return client_->send(request); });
  Clock::time_point deadline = Clock::now() + options_.timeout;
  while (answer.wait_for(kLookInterval) != std::future_status::ready) {
    if (options_.should_stop()) deadline = std::min(deadline, Clock::now() + std::chrono::seconds(2));
    if (Clock::now() >= deadline) client_->stop();
  }
  const httplib::Result result = answer.get();
  if (!result)
    return Failure{Clock::now() >= deadline ? "it did not answer in time" : failure_text(result.error())};
  if (result->status / 100 == 2) return std::nullopt;
  return Failure{fmt::format("it answered {}{}", result->status,
                             result->status / 100 == 3 ? ", a redirect, which is never followed" : ""),
                 parse_retry_after(result->get_header_value("Retry-After"), wall_clock_now())};
}

void Webhook::report(const std::string& reason, Clock::duration pause) {
  if (Clock::now() < report_at_) return void(++unreported_);
  report_at_ = Clock::now() + std::chrono::minutes(1);
  owes_good_news_ = true;
  const std::uint64_t others = std::exchange(unreported_, 0);
  options_.warn(fmt::format(
      "the webhook at {} failed: {}; trying again in {:.1f} s{}", options_.url.origin, reason,
      std::chrono::duration<double>(pause).count(),
      others == 0 ? "" : fmt::format(" ({} since the last report)", counted(others, "other failure"))));
}

bool Webhook::deliver(const Post& post) {
  const Clock::time_point began = Clock::now();
  for (std::chrono::milliseconds backoff = kFirstPause;; backoff = std::min(2 * backoff, kLongestPause)) {
    const std::optional<Failure> failure = attempt(post);
    if (!failure) break;
    if (options_.should_stop()) return false;
    // Chance keeps the senders that failed together from all coming back together.
    const std::chrono::milliseconds jittered(
        std::uniform_int_distribution(backoff.count() / 2, backoff.count())(random_));
    const auto pause =
        std::max<Clock::duration>(jittered, failure->retry_after.value_or(std::chrono::seconds(0)));
    const Clock::time_point retry_at = Clock::now() + pause;
    if (options_.patience && retry_at > began + *options_.patience)
      throw Error("gave up on the webhook at {}: {}", options_.url.origin, failure->reason);
    report(failure->reason, pause);
    while (Clock::now() < retry_at) {
      if (options_.should_stop()) return false;
      std::this_thread::sleep_for(kLookInterval);
    }
  }
  if (std::exchange(owes_good_news_, false))
    options_.warn(fmt::format("the webhook at {} works again", options_.url.origin));
  return true;
}

}  // namespace hindsight::webhook
