// `subscribe --webhook`, against a real HTTP server.

#include <httplib.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "services/webhook/http_text.hpp"
#include "tests/services/feed/keyed_recorder.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Receiver {
 public:
  struct Received {
    std::string target;
    httplib::Headers headers;
    std::string body;

    std::string header(const std::string& name) const {
      return headers.contains(name) ? headers.find(name)->second : "";
    }
  };
  // It is given the request's number, from 0.
  using Answer = std::function<void(std::size_t, httplib::Response&)>;

  explicit Receiver(Answer answer,
                    std::unique_ptr<httplib::Server> server = std::make_unique<httplib::Server>())
      : server_(std::move(server)) {
    server_->Post(".*", [this, answer = std::move(answer)](const auto& request, httplib::Response& response) {
      std::unique_lock lock(mutex_);
      const std::size_t number = received_.size();
      received_.push_back({request.target, request.headers, request.body});
      lock.unlock();
      response.status = 204;
      answer(number, response);
    });
    port_ = server_->bind_to_any_port("127.0.0.1");
    thread_ = std::thread([this] { server_->listen_after_bind(); });
    eventually([this] { return server_->is_running(); });
  }
  Receiver(Receiver&&) = delete;
  ~Receiver() {
    server_->stop();
    thread_.join();
  }

  std::string url(std::string_view scheme = "http") const {
    return fmt::format("{}://127.0.0.1:{}/hook?secret=a+b", scheme, port_);
  }
  std::vector<Received> received() const {
    const std::scoped_lock lock(mutex_);
    return received_;
  }
  bool answers() const { return static_cast<bool>(httplib::Client("127.0.0.1", port_).Post("/")); }
  bool gets(std::size_t count) const {
    return eventually([&] { return received().size() >= count; });
  }

 private:
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::vector<Received> received_;
  std::thread thread_;
};

void accept_post(std::size_t /*number*/, httplib::Response& /*response*/) {}

class Webhook : public testing::Test {
 protected:
  Webhook() {
    std::signal(SIGPIPE, SIG_IGN);
    recorder.send(note_batches("m", "a", 1, 6, 2));
  }

  std::vector<std::string> command(const std::string& url, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"subscribe", recorder.process.endpoint(), "--name", "n", "--webhook", url});
    return flags;
  }
  Ran drain(const std::string& url, std::vector<std::string> flags = {"--timeout", "60"}) const {
    flags.emplace_back("--no-follow");
    return run_hindsight(command(url, flags));
  }

  LiveRecorder recorder;
};

TEST_F(Webhook, LosesNothingThoughItFailsAndTheSubscriberIsKilled) {
  std::atomic<bool> works = false;
  const Receiver receiver([&](std::size_t number, httplib::Response& response) {
    if (number != 0 && !works) response.status = 500;
  });
  Running first(command(receiver.url()));
  ASSERT_TRUE(receiver.gets(4));
  first->signal(SIGKILL);
  first->wait();
  EXPECT_THAT(first.err(), testing::MatchesRegex("warning: the webhook at http://127.0.0.1:[0-9]+ failed: it "
                                                 "answered 500; trying again in 0.[0-9] s\n"));
  works = true;
  ASSERT_EQ(drain(receiver.url()).status, 0);

  std::set<std::string> ids;
  std::string kept;
  for (const Receiver::Received& post : receiver.received()) {
    if (ids.insert(post.header("Idempotency-Key")).second) kept += post.body;
    EXPECT_EQ(post.header("Content-Type"), "application/x-ndjson");
    EXPECT_EQ(post.target, "/hook?secret=a+b");
  }
  EXPECT_EQ(kept, run_hindsight({"export", recorder.log}).out);
  const auto all = receiver.received();
  EXPECT_EQ(all[all.size() - 2].body, all[1].body);
  ASSERT_EQ(drain(receiver.url()).status, 0);
  EXPECT_EQ(receiver.received().size(), all.size());
}

TEST_F(Webhook, ASignalInMidFailureStopsItCleanlyAndAcknowledgesNothing) {
  const Receiver failing([](std::size_t, httplib::Response& response) {
    response.status = 503;
    response.set_header("Retry-After", "3000");
  });
  Running running(command(failing.url()));
  ASSERT_TRUE(eventually([&] { return running.err().find("again in 3000.0 s") != std::string::npos; }));
  running->signal(SIGTERM);
  EXPECT_EQ(running->wait(), 0);
  EXPECT_EQ(failing.received().size(), 1);
  const Receiver working(accept_post);
  ASSERT_EQ(drain(working.url()).status, 0);
  EXPECT_EQ(working.received().size(), 3);
}

TEST_F(Webhook, AReceiverThatHangsIsTriedAgain) {
  // httplib sets up its statics at its first request, unseen by ThreadSanitizer. That must be over before two
  // of its threads run at once.
  ASSERT_TRUE(Receiver(accept_post).answers());
  std::atomic<bool> was_tried_again = false;
  const Receiver receiver([&](std::size_t number, httplib::Response&) {
    if (number != 0) was_tried_again = true;
    eventually([&] { return was_tried_again.load(); });
  });
  const Ran ran = drain(receiver.url(), {"--webhook-timeout", "0.3", "--timeout", "60"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("did not answer in time"), HasSubstr("works again")));
}

TEST_F(Webhook, ARedirectIsAFailureAndIsNotFollowed) {
  const Receiver elsewhere(accept_post);
  const Receiver receiver([&](std::size_t, httplib::Response& response) {
    response.set_redirect(elsewhere.url(), 307);
    response.set_header("Retry-After", "600");
  });
  EXPECT_THAT(drain(receiver.url()), FailsWith("307, a redirect, which is never followed"));
  EXPECT_TRUE(elsewhere.received().empty());
}

TEST_F(Webhook, PostsAFindingWithTheHeadersOfAPrivateFile) {
  recorder.publish(sample_trace("missing-rollback"), "bug");
  const Receiver receiver(accept_post);
  const std::string file =
      write_file(recorder.directory / "headers", "# Ours.\nAuthorization: Bearer abc\r\n");
  const std::vector<std::string> flags{"--findings", "--match", "bug", "--webhook-headers", file};
  std::filesystem::permissions(file, std::filesystem::perms(0644));
  EXPECT_THAT(drain(receiver.url(), flags), FailsWith("open to other users"));
  std::filesystem::permissions(file, std::filesystem::perms(0600));
  ASSERT_EQ(drain(receiver.url(), flags).status, 0);
  ASSERT_EQ(receiver.received().size(), 1);
  const Receiver::Received post = receiver.received().front();
  EXPECT_EQ(post.header("Authorization"), "Bearer abc");
  EXPECT_EQ(post.header("Content-Type"), "application/json");
  EXPECT_THAT(post.body, HasSubstr(R"("rule":"missing-rollback")"));
  write_file(file, "X: " + std::string(5000, 'x'));
  EXPECT_THAT(drain(receiver.url(), flags), FailsWith("longer than 4000 bytes"));
}

TEST_F(Webhook, HttpsNeedsATrustedCertificate) {
  const std::string key = recorder.directory / "tls.key";
  const std::string certificate = recorder.directory / "tls.pem";
  ASSERT_EQ(run_program({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                         "-nodes", "-subj", "/CN=hook", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                         key, "-out", certificate})
                .status,
            0);
  const Receiver receiver(accept_post,
                          std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str()));
  Running wary(command(receiver.url("https")));
  EXPECT_TRUE(eventually([&] { return wary.err().find("certificate is not trusted") != std::string::npos; }));
  EXPECT_TRUE(receiver.received().empty());
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads it now.
  ::setenv("SSL_CERT_FILE", certificate.c_str(), 1);
  EXPECT_EQ(drain(receiver.url("https")).status, 0);
  ::unsetenv("SSL_CERT_FILE");  // NOLINT(concurrency-mt-unsafe)
  EXPECT_EQ(receiver.received().size(), 3);
}

TEST(WebhookText, ABadUrlOrHeaderIsRefusedWithoutBeingQuoted) {
  const auto url_error = [](const char* url) { return error_of([&] { webhook::parse_url(url); }); };
  EXPECT_THAT(url_error("ftp://host"), HasSubstr("starts with http"));
  EXPECT_THAT(url_error("http://me:hush@host/"), HasSubstr("takes no password"));
  EXPECT_THAT(url_error("http://host:99999999999/"), HasSubstr("port"));
  EXPECT_THAT(url_error("http:///path"), HasSubstr("no valid host"));
  EXPECT_THAT(url_error("http://host/a\r\nb"), HasSubstr("no spaces"));
  EXPECT_EQ(webhook::parse_url("https://[::1]:8?a#b").origin, "https://[::1]:8");
  EXPECT_EQ(webhook::parse_url("https://[::1]?a#b").target, "/?a");
  const auto header_error = [](const char* text) {
    return error_of([&] { webhook::parse_headers(text, "f"); });
  };
  EXPECT_THAT(header_error("A: b\nhush"),
              testing::AllOf(HasSubstr("f:2: a line is"), testing::Not(HasSubstr("hush"))));
  EXPECT_THAT(header_error("A: b\rC: d"), HasSubstr("f:1: a line is"));
  EXPECT_THAT(header_error("Content-Length: 1"), HasSubstr("sets Content-Length itself"));
}

TEST(WebhookText, RetryAfterIsSecondsOrADateAndAtMostAnHour) {
  const WallTime now = parse_timestamp("2015-10-21T07:28:00Z").value();
  EXPECT_EQ(webhook::parse_retry_after("120", now), 120s);
  EXPECT_EQ(webhook::parse_retry_after("Wed, 21 Oct 2015 07:28:30 GMT", now), 30s);
  EXPECT_EQ(webhook::parse_retry_after("Tue, 20 Oct 2015 07:28:30 GMT", now), 0s);
  EXPECT_EQ(webhook::parse_retry_after("99999999999999999999", now), 1h);
  EXPECT_EQ(webhook::parse_retry_after("-1", now), std::nullopt);
}

}  // namespace
}  // namespace hindsight::test
