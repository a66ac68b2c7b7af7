#include <gmock/gmock.h>

#include "services/metrics/metrics_server.hpp"
#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {
namespace {

TEST(Metrics, TellOfEventsFindingsRefusalsAndEachSubscribersLag) {
  LiveRecorder recorder({"--metrics", "127.0.0.1:*"});
  const std::string url = recorder.read_address("metrics on ");
  Subscriber slow = recorder.subscribe({.name = "slow \"one\""});
  slow.next(std::chrono::milliseconds(0));
  for (const char* match : {"a", "b"}) recorder.publish(sample_trace("missing-rollback"), match);
  EXPECT_THROW(recorder.subscribe({.from = 99}), std::runtime_error);
  for (const char* line : {"\nhindsight_events_total 18\n", "\nhindsight_sync_seconds_count 2\n",
                           "\nhindsight_findings_total{rule=\"missing-rollback\",severity=\"error\"} 2\n",
                           "\nhindsight_refusals_total{kind=\"subscription\"} 1\n",
                           "\nhindsight_subscriber_lag_batches{subscriber=\"slow \\\"one\\\"\"} 2\n"}) {
    ASSERT_TRUE(eventually([&] { return http_get(url, "/metrics").second.find(line) != std::string::npos; }))
        << line << http_get(url, "/metrics").second;
  }
}

TEST(Metrics, TellOfVerdictsAndTheirTimesByAbility) {
  LiveRecorder recorder({"--metrics", "127.0.0.1:*"});
  const std::string url = recorder.read_address("metrics on ");
  recorder.publish(R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1,"time":1}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":2,"time":1}
{"source":"alice","type":"activation_confirmed","ability":"dash","key":1,"time":1.125}
{"source":"alice","type":"activation_rejected","key":2,"time":1.25}
{"source":"alice","type":"activation_rejected","key":2,"time":1.5}
{"source":"server","type":"activation_refused","client":"alice","actor":"hero","ability":"a\"}\\\n","key":2}
)",
                   "m");
  for (const char* line : {R"(hindsight_verdicts_total{ability="dash",verdict="confirmed"} 1)",
                           R"(hindsight_verdicts_total{ability="dash",verdict="rejected"} 1)",
                           R"(hindsight_verdicts_total{ability="a\"}\\\n",verdict="refused"} 1)",
                           R"(hindsight_time_to_verdict_seconds_bucket{ability="dash",le="0.15"} 1)",
                           R"(hindsight_time_to_verdict_seconds_sum{ability="dash"} 0.375)"}) {
    const std::string whole = fmt::format("\n{}\n", line);
    ASSERT_TRUE(eventually([&] { return http_get(url, "/metrics").second.find(whole) != std::string::npos; }))
        << line << http_get(url, "/metrics").second;
  }
}

TEST(Metrics, AbilitiesPastTheCapShareOneSeries) {
  MetricsServer server("127.0.0.1:*", false);
  for (int ability = 0; ability < 1000; ++ability)
    server.count_verdict(std::to_string(ability), "confirmed", 0.1);
  server.count_verdict("0", "confirmed", 0.1);
  const std::string page = http_get(server.url(), "/metrics").second;
  EXPECT_THAT(page, testing::HasSubstr("{ability=\"0\",verdict=\"confirmed\"} 2\n"));
  EXPECT_THAT(page, testing::HasSubstr("{ability=\"(other)\",verdict=\"confirmed\"} 744\n"));
  EXPECT_THAT(page, testing::HasSubstr("_count{ability=\"(other)\"} 744\n"));
  EXPECT_THAT(page, testing::Not(testing::HasSubstr("ability=\"256\"")));
}

TEST(Metrics, HealthFailsWithTheReasonWhileTheLogCannotBeWritten) {
  MetricsServer server("127.0.0.1:*", false);
  EXPECT_THAT(http_get(server.url(), "/health"), testing::Pair(200, "ok\n"));
  server.set_fault("the disk is full");
  EXPECT_THAT(http_get(server.url(), "/health"), testing::Pair(503, "the disk is full\n"));
  server.set_fault({});
  EXPECT_EQ(http_get(server.url(), "/health").first, 200);
  const std::string taken = server.url().substr(std::string_view("http://").size());
  EXPECT_THAT(error_of([&] { MetricsServer(taken, false); }), testing::HasSubstr("in use"));
  EXPECT_THAT(error_of([] { MetricsServer("9447", false); }), testing::HasSubstr("HOST:PORT"));
  EXPECT_THAT(error_of([] { MetricsServer("0.0.0.0:*", false); }), testing::HasSubstr("--insecure"));
}

TEST(ConfigFile, GivesFlagsByTheirNamesAndTheCommandLineWins) {
  const TemporaryDirectory directory;
  const std::string& here = directory.path();
  const std::string config =
      write_file(here + "/recorder.toml", fmt::format("\xEF\xBB\xBF# Saved on Windows.\r\n"
                                                      "log = \"{0}/my log\"\r\n"
                                                      "listen = \"ipc://{0}/file\"\r\n"
                                                      "no-verify = true\r\n"
                                                      "disable = [\"no-answer\", \"stale-key\"]\r\n"
                                                      "metrics = \"127.0.0.1:*\"  # Any port.\r\n",
                                                      here));
  Running recorder({"record", "--config", config, "--listen", "ipc://" + here + "/flag"});
  const std::string endpoint = recorder->read_endpoint();
  EXPECT_EQ(endpoint, "ipc://" + here + "/flag");
  EXPECT_THAT(recorder->read_line().value_or(""), testing::StartsWith("metrics on "));
  EXPECT_TRUE(std::filesystem::exists(here + "/my log"));
  EXPECT_THAT(run_hindsight({"subscribe", endpoint, "--findings"}).err, testing::HasSubstr("--no-verify"));
}

TEST(ConfigFile, IsReadAsTomlOrElseAsLooseLines) {
  for (const char* form :
       {"log = \"{}/m#1\" # Here.\nsilence = 1_0.5\nmax-size = \"20GiB\"\n",
        "[default]\nlog = '{}/m#1'\nmax-size = 1000000000\n",
        "; Old.\nlog = {}/m # 1\nmax-age = 030d\nno-verify\ndisable = no-answer stale-key\n"}) {
    const TemporaryDirectory directory;
    const std::string& here = directory.path();
    const std::string config = write_file(here + "/c.toml", fmt::format(fmt::runtime(form), here));
    Running recorder({"record", "--config", config, "--listen", "ipc://" + here + "/socket"});
    recorder->read_endpoint();
    EXPECT_TRUE(std::filesystem::exists(here + (form[0] == ';' ? "/m" : "/m#1"))) << form;
  }
}

TEST(ConfigFile, AMistakeInItIsNamed) {
  const TemporaryDirectory directory;
  const std::string& here = directory.path();
  for (const auto& [content, complaint] : {std::pair("lisen = \"x\"", "has no setting \"lisen\""),
                                           {"key =\u00A0\"k\"", "bad.toml:1:6: this is not TOML"},
                                           // From CLI11 2.4 on, the loose form reads that value whole.
                                           {"max-size = \"1#G\"\nmax-age = 30d", "bad.toml:2:|1#G"},
                                           {"max-age = \"1M\"", "takes an age"},
                                           {"max-age = 30", "takes an age"},
                                           {"max-size = \"-1G\"", "takes a size"},
                                           {"max-size = \"99999999T\"", "takes a size"},
                                           {"silence = soon", "--silence takes a number"},
                                           {"profile = \"lax\"", "lax"}}) {
    const Ran ran = run_hindsight({"record", "--log", here + "/log", "--listen", "ipc://" + here + "/socket",
                                   "--config", write_file(here + "/bad.toml", content)});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, testing::ContainsRegex(complaint));
  }
}

}  // namespace
}  // namespace hindsight::test
