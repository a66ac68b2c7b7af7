#include <httplib.h>

#include <csignal>

#include "tests/services/intake/guarded_recorder.hpp"
#include "tests/support/program.hpp"

// A real browser posts in tests/python/test_tickets.py.
namespace hindsight::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Http : public GuardedRecorder {
 protected:
  Http() { options.access = {}; }

  void run(std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--http", "127.0.0.1:*"});
    recorder.emplace(log, flags);
    url = recorder->process()->read_line()->substr(std::string_view("http on ").size());
    client.emplace(url);
    client->set_keep_alive(true);
    client->set_read_timeout(60);
  }

  static std::string told(const httplib::Result& result) {
    return result ? fmt::format("{} {}", result->status, result->body) : httplib::to_string(result.error());
  }
  std::string post(const std::string& body, const httplib::Headers& headers = {}) {
    return told(client->Post("/v1/events", headers, body, "application/x-ndjson"));
  }

  // A note of carol's in the match m.
  static std::string line(const std::string& more = {}, const std::string& text = "x") {
    return fmt::format(R"({{"match":"m","source":"carol","type":"note","text":"{}"{}}})", text, more) + '\n';
  }
  std::vector<Seq> seqs() const { return stored_seqs(log, "m", "carol"); }

  std::optional<RecorderProcess> recorder;
  std::string url;
  std::optional<httplib::Client> client;
};

TEST_F(Http, WhatWasAnsweredSurvivesAKillAndReadsAsItsFileDoes) {
  const std::string trace = HINDSIGHT_SOURCE_DIR "/tests/data/traces/cue-dropped.jsonl";
  run();
  EXPECT_THAT(post(read_file(trace)), StartsWith(R"(200 {"events":)"));
  EXPECT_THAT(post(read_file(trace)), StartsWith("200"));
  recorder->stop(SIGKILL);
  EXPECT_EQ(run_hindsight({"export", log}).out, run_hindsight({"export", trace}).out);
}

TEST_F(Http, ARetryOfLinesWithASeqIsHarmlessAndOtherEventsUnderItConflict) {
  run();
  const std::vector<std::string> posts{line(R"(,"seq":1)"), line(R"(,"seq":2)"),
                                       line(R"(,"seq":3,"frame":9)") + line(R"(,"seq":4)")};
  for (const std::size_t which : {0, 2, 1, 1, 0, 2}) EXPECT_THAT(post(posts[which]), StartsWith("200"));
  EXPECT_THAT(post(line(R"(,"seq":2)", "other")), StartsWith("409"));
  EXPECT_THAT(post(line(R"(,"seq":5)")), HasSubstr(R"(400 {"error":"line 1: it needs \"frame\")"));
  recorder->stop(SIGKILL);
  run();
  for (const std::string& again : posts) EXPECT_THAT(post(again), StartsWith("200"));
  EXPECT_EQ(seqs(), seq_range(1, 4));
  EXPECT_THAT(run_hindsight({"export", log}).out, HasSubstr(R"("seq":4,"frame":9)"));
}

TEST_F(Http, LinesWithNoSeqFollowThoseOfThePostBefore) {
  run();
  EXPECT_EQ(post("\xEF\xBB\xBF" + line() + "\r\n" + line()), "200 {\"events\":2}\n");
  EXPECT_THAT(post("\r\r\n" + line() + "\xFF\xFE{"), HasSubstr("line 4: it is not UTF-8"));
  EXPECT_EQ(post(line().substr(0, line().size() - 1)), "200 {\"events\":1}\n");
  EXPECT_EQ(post(""), "200 {\"events\":0}\n");
  EXPECT_EQ(seqs(), seq_range(1, 3));
  recorder->stop(SIGKILL);
  run();
  EXPECT_THAT(post(line({}, "later")), testing::AllOf(StartsWith("409"), HasSubstr("were numbered from 1")));
}

TEST_F(Http, ABadLineIsNamedAndNothingIsStored) {
  run();
  EXPECT_THAT(post(line() + '\n' + R"({"source":"bob","type":"key_caught_up","key":"many"})"),
              testing::AllOf(StartsWith(R"(400 {"error":"line 3: field \"key\")"),
                             testing::EndsWith(",\"line\":3}\n")));
  EXPECT_EQ(log_size(), 0);
}

TEST_F(Http, TooMuchIsRefusedHoweverItIsSent) {
  run({"--quota-rate", "1K", "--quota-bytes", "2M"});
  const std::string huge(net::AsyncHttpServer::kMostBodyBytes + 1, '\n');
  EXPECT_THAT(post(huge), StartsWith("413"));
  const auto in_chunks = [&huge](std::size_t, httplib::DataSink& sink) {
    for (std::size_t sent = 0; sent < huge.size(); sent += 4096) sink.write(huge.data(), 4096);
    sink.done();
    return true;
  };
  EXPECT_THAT(told(client->Post("/v1/events", in_chunks, "text/plain")), StartsWith("413"));
  EXPECT_THAT(post(line(), {{"Content-Encoding", "gzip"}}), StartsWith("415"));
  EXPECT_THAT(post(line({}, std::string(limits::kMaxLineBytes, 'x'))),
              HasSubstr(R"(413 {"error":"line 1: )"));
  EXPECT_THAT(post(line()), StartsWith(R"(429 {"error":"it is past the quota of 1024 bytes a second)"));
  EXPECT_THAT(post(std::string(limits::kMaxLineBytes, ' ')),
              StartsWith(R"(429 {"error":"it would pass the quota)"));
  EXPECT_EQ(log_size(), 0);
}

TEST_F(Http, OnlyItsOneRouteIsServed) {
  run();
  EXPECT_THAT(told(client->Get("/v1/events")), StartsWith("405"));
  EXPECT_THAT(told(client->Post("/events", line(), "text/plain")), StartsWith("404"));
  EXPECT_THAT(
      post(line(),
           {{"A", std::string(7000, 'x')}, {"B", std::string(7000, 'x')}, {"C", std::string(7000, 'x')}}),
      StartsWith("431"));
}

TEST_F(Http, APostNeedsAGoodTicketForEveryLineAndTravelsOverTls) {
  take_tickets();
  const std::string certificate = make_certificate(scratch / "tls");
  run({"--ticket-keys", options.access.ticket_keys_file, "--http-cert", certificate, "--http-key",
       scratch / "tls.key"});
  ASSERT_THAT(url, StartsWith("https://"));
  client->set_ca_cert_path(certificate);
  const auto with = [](const std::string& ticket) {
    return httplib::Headers{{"Authorization", "Bearer " + ticket}};
  };
  net::Ticket expired = claims("m", "carol");
  expired.expires = wall_clock_now() - std::chrono::seconds(5);
  const httplib::Headers good = with(signed_ticket(claims("m", "carol")));
  EXPECT_THAT(post(line()), StartsWith(R"(401 {"error":"a post needs the header)"));
  EXPECT_THAT(post(line(), with("a.b.c")), StartsWith("401"));
  EXPECT_THAT(post(line(), with(signed_ticket(expired))), StartsWith(R"(401 {"error":"the ticket expired)"));
  EXPECT_THAT(post(line() + R"({"match":"m","source":"dave","type":"note","text":"x"})", good),
              StartsWith("403"));
  EXPECT_THAT(
      post(line() + R"({"match":"m","source":"carol","type":"window_closed","key":1,"client":"dave"})", good),
      HasSubstr("is a server's"));
  EXPECT_EQ(log_size(), 0);
  EXPECT_THAT(post(line(), good), StartsWith("200"));
  EXPECT_EQ(stored_envelope(log, 0).receipt.sender, "player-carol");
}

TEST_F(Http, BeyondLoopbackItNeedsTicketsAndTls) {
  const std::string certificate = make_certificate(scratch / "tls");
  const std::string keys = write_file(scratch / "keys", matchmaker.public_pem);
  const auto refusal = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"record", "--log", log, "--listen", "tcp://127.0.0.1:*"});
    return run_hindsight(flags).err;
  };
  EXPECT_THAT(refusal({"--http", "0.0.0.0:*", "--ticket-keys", keys}),
              HasSubstr("reached from other machines"));
  EXPECT_THAT(refusal({"--http", "*:*", "--http-cert", certificate, "--http-key", scratch / "tls.key"}),
              HasSubstr("reached from other machines"));
  EXPECT_THAT(
      refusal({"--http", "127.0.0.1:*", "--key", scratch / "recorder.key", "--allow", scratch / "allow"}),
      HasSubstr("past the allow-list"));
  EXPECT_THAT(refusal({"--http", "127.0.0.1:*", "--http-cert", certificate, "--http-key",
                       write_file(scratch / "wrong.key", matchmaker.secret_pem)}),
              HasSubstr("wrong.key is not the unencrypted key of"));
  EXPECT_THAT(refusal({"--http", "127.0.0.1:*", "--http-origin", "*"}), HasSubstr("a scheme and a host"));
}

TEST_F(Http, OnlyAListedOriginMayPost) {
  run({"--http-origin", "HTTPS://Play.Example.com:443/"});
  for (const char* origin : {"https://play.example.com.test", "http://play.example.com", "null"})
    EXPECT_THAT(post(line(), {{"Origin", origin}}), StartsWith("403")) << origin;
  const httplib::Result listed =
      client->Post("/v1/events", {{"Origin", "https://play.example.com"}}, "oops", "text/plain");
  EXPECT_EQ(listed->status, 400);
  EXPECT_EQ(listed->get_header_value("Access-Control-Allow-Origin"), "https://play.example.com");
  EXPECT_EQ(log_size(), 0);
}

TEST_F(Http, PostsThatStallHoldUpNoOtherAndOneWithNoLengthIsRefused) {
  run();
  const auto connect = [this](const std::string& start) {
    const std::uint16_t port = HostAndPort::parse(url.substr(url.rfind('/') + 1), "").port;
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    ::send(socket, start.data(), start.size(), MSG_NOSIGNAL);
    std::string status(12, ' ');
    ::recv(socket, status.data(), status.size(), MSG_WAITALL);
    return std::pair(socket, status);
  };
  std::vector<int> sockets;
  for (int count = 0; count < 100; ++count) {
    const auto [socket, status] =
        connect("POST /v1/events HTTP/1.1\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n");
    sockets.push_back(socket);
    EXPECT_EQ(status, "HTTP/1.1 100");
  }
  EXPECT_THAT(post(line()), StartsWith("200"));
  const auto [socket, status] = connect("POST /v1/events HTTP/1.0\r\n\r\n" + line());
  sockets.push_back(socket);
  EXPECT_EQ(status, "HTTP/1.1 411");
  for (const int open : sockets) ::close(open);
}

TEST_F(Http, IdleConnectionsHoldUpNeitherAPostNorAStop) {
  run();
  std::vector<std::unique_ptr<httplib::Client>> idle;
  for (int count = 0; count < 300; ++count) {
    idle.push_back(std::make_unique<httplib::Client>(url));
    idle.back()->set_keep_alive(true);
    ASSERT_EQ(told(idle.back()->Post("/v1/events", "", "text/plain")), "200 {\"events\":0}\n");
  }
  EXPECT_THAT(post(line()), StartsWith("200"));
  EXPECT_EQ(recorder->stop(SIGTERM), 0);
}

}  // namespace
}  // namespace hindsight::test
