#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hindsight/publisher.hpp>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

TEST(ForkedChild, NeverWaitsForThePublisherAndLeavesTheParentsEventsAlone) {
  const TemporaryDirectory scratch;
  const RecorderProcess recorder(scratch / "log");
  auto publisher =
      Publisher::create({.endpoints = {recorder.endpoint()}, .source_buffer_bytes = 4096, .blocking = true});
  auto source = publisher->open_source({.match = "m"});
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);  // Ends a child that hangs.
    auto own = publisher->open_source({.match = "m"});
    for (int note = 0; note < 1000; ++note) {
      source->write(event::Note{"from the child"});
      own->write(event::Note{"from the child"});
    }
    const std::string problem = publisher->flush(std::chrono::hours(1)).problem;
    publisher->stats();
    source.reset();
    publisher.reset();
    ::_exit(problem.find("fork") == std::string::npos ? 1 : 0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  source->stop();
  EXPECT_EQ(publisher->flush(std::chrono::seconds(60)).problem, "");
  EXPECT_EQ(stored_seqs(scratch / "log", "m", source->name()), seq_range(1, 2));
}

}  // namespace
}  // namespace hindsight::test
