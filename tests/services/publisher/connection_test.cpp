#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include <hindsight/publisher.hpp>

#include "services/net/connect/curve.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace {

bool zeromq_has_curve = true;

}  // namespace

// Takes the place of ZeroMQ's own in this program, so that a test can play a build with no CURVE.
extern "C" int zmq_has(const char* /*capability*/) { return zeromq_has_curve ? 1 : 0; }

namespace hindsight::test {
namespace {

bool has_ipv6_loopback() {
  const sockaddr_in6 address{AF_INET6, 0, 0, in6addr_loopback, 0};
  const int probe = ::socket(AF_INET6, SOCK_STREAM, 0);
  const bool is_bound = ::bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  ::close(probe);
  return is_bound;
}

std::string port_of(const std::string& endpoint) { return endpoint.substr(endpoint.rfind(':')); }

TEST(Connecting, ReachesAHostThatHasOnlyAnIpv6Address) {
  if (!has_ipv6_loopback()) GTEST_SKIP() << "this machine has no IPv6";
  const TemporaryDirectory scratch;
  Running recorder({"record", "--log", scratch / "log", "--listen", "tcp://[::1]:*"});
  // With no brackets it goes to the resolver as a name does, and needs no line in /etc/hosts.
  const std::string endpoint = "tcp://::1" + port_of(recorder->read_endpoint());
  const auto publisher = Publisher::create({.endpoints = {"ipc://" + scratch / "nobody", endpoint}});
  publisher->open_source({.match = "m"});
  EXPECT_EQ(publisher->flush(std::chrono::seconds(60)).problem, "");
  EXPECT_THAT(run_hindsight({"subscribe", endpoint, "--from", "0", "--no-follow", "--timeout", "60"}).out,
              testing::HasSubstr("source_stopped"));
}

TEST(Connecting, ComesBackToIpv4ForARecorderThatStartsLate) {
  const TemporaryDirectory scratch;
  RecorderProcess recorder(scratch / "log");
  recorder.stop(SIGTERM);
  const auto publisher = Publisher::create({.endpoints = {"tcp://localhost" + port_of(recorder.endpoint())}});
  publisher->open_source({.match = "m"});
  EXPECT_FALSE(publisher->flush(std::chrono::milliseconds(300)));
  recorder.start();
  EXPECT_EQ(publisher->flush(std::chrono::seconds(60)).problem, "");
}

TEST(Connecting, AKeyGetsInOnceItIsListedAndTheRecorderIsSentSighup) {
  const TemporaryDirectory scratch;
  const curve::KeyPair server = curve::generate_key_pair();
  const curve::KeyPair game = curve::generate_key_pair();
  RecorderProcess recorder(scratch / "log", {"--key", write_file(scratch / "server", server.secret_key),
                                             "--allow", write_file(scratch / "allow", "# Nobody yet.")});
  EXPECT_THAT(recorder.process().err(), testing::HasSubstr("has no keys"));
  const auto publisher =
      Publisher::create({.endpoints = {recorder.endpoint()},
                         .credentials = {server.public_key, write_file(scratch / "game", game.secret_key)}});
  publisher->open_source({.match = "m"});
  write_file(scratch / "allow", "game " + game.public_key + " publish * *");
  recorder.process()->signal(SIGHUP);
  EXPECT_EQ(publisher->flush(std::chrono::seconds(60)).problem, "");
  EXPECT_EQ(recorder.stop(SIGTERM), 0);
}

TEST(Connecting, AZeroMqWithNoCurveIsNamedAndTheKeyIsNotBlamed) {
  const TemporaryDirectory scratch;
  std::string error;
  const curve::KeyPair keys = curve::generate_key_pair();
  const Credentials credentials{keys.public_key, write_file(scratch / "key", keys.secret_key)};
  zeromq_has_curve = false;
  EXPECT_EQ(Publisher::create({.credentials = credentials}, &error), nullptr);
  zeromq_has_curve = true;
  EXPECT_THAT(error, testing::HasSubstr("built without CURVE"));
}

}  // namespace
}  // namespace hindsight::test
