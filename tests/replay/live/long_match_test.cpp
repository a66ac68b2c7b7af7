#include <gmock/gmock.h>

#include "tests/replay/live/checked_log.hpp"
#include "tests/replay/live/plays.hpp"

// What is told while a match goes on, as its clients and servers come and go.
namespace hindsight::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

void send(CheckedLog& log, const Batches& batches) {
  log.append(batches);
  log.check(std::chrono::milliseconds(100));
}

void name_client(EventSink& server, const std::string& client) {
  server.write(event::WorldEnded{.client = server.intern(client)});
}

// A new client differs from the server at that frame, which must be told with no more events.
void expect_prompt_divergence(CheckedLog& log, GrowingSource& server, int frame) {
  EXPECT_THAT(log.told, IsEmpty());
  GrowingSource client("m", "last");
  observe_from(client.sink(), frame, frame + 1, frame);
  send(log, client.take());
  name_client(server.sink(), "last");
  observe_from(server.sink(), frame, frame + 1);
  send(log, server.take());
  EXPECT_THAT(log.told, ElementsAre(StartsWith("divergence m last")));
}

TEST(LongMatch, ClientsThatEndBeforeTheirServerIsHeardLeaveOnlyWhatItNeverMatches) {
  for (const int never_matched : {1, 1000}) {
    SCOPED_TRACE(never_matched);
    CheckedLog log;
    GrowingSource server("m", "server");
    send(log, server.take());
    for (int visitor = 0; visitor < 80; ++visitor) {
      const int first = visitor * 1000;
      send(log, whole_source("m", fmt::format("v{}", visitor), [&](EventSink& sink) {
             observe_from(sink, first, first + 1000);
             observe_from(sink, -1 - never_matched, -1);
           }));
      observe_from(server.sink(), first, first + 1000);
      send(log, server.take());
    }
    EXPECT_LT(log.peak_mebibytes, never_matched <= 1 ? 10 : 50);
    log.save();
    log.restart();
    expect_prompt_divergence(log, server, 80'000);
  }
}

TEST(LongMatch, HundredsOfPastClientsAreReadAgainInStepAndInLittleMemory) {
  for (const bool has_labels : {false, true}) {
    CheckedLog log;
    GrowingSource server("m", "server");
    if (has_labels) observe_from(server.sink(), 0, 1);
    for (int visitor = 0; visitor < 500; ++visitor) {
      const std::string name = fmt::format("v{}", visitor);
      log.append(whole_source("m", name, [](EventSink& sink) { activate(sink, 200); }));
      answer(server.sink(), name, 200);
      log.append(server.take());
    }
    log.check();
    log.save();
    log.restart();
    expect_prompt_divergence(log, server, 1);
    if (!has_labels) {
      EXPECT_LT(log.peak_mebibytes, 16);
    }
  }
}

TEST(LongMatch, WhatAnEndedSideKeptForAPartnerThatComesMuchLaterIsReadAgain) {
  for (const bool servers_first : {false, true}) {
    CheckedLog log;
    GrowingSource bystander("m", "bob");
    log.append(bystander.take());
    for (const char* name : {"server~a", "server~b"}) send(log, whole_source("m", name, [](EventSink&) {}));
    const auto side_of = [](int play, bool is_server) {
      const std::string alice = fmt::format("alice~{}", play);
      return whole_source("m", is_server ? fmt::format("server~{}", play) : alice, [&](EventSink& sink) {
        observe_from(sink, 0, 10'000, is_server ? -1 : 5);
        if (is_server) name_client(sink, alice);
      });
    };
    for (int play = 0; play < 20; ++play) send(log, side_of(play, servers_first));
    EXPECT_LT(log.peak_mebibytes, 40);
    send(log, side_of(0, !servers_first));
    log.append(bystander.stop());
    log.settle();
    EXPECT_THAT(log.told, ElementsAre(StartsWith("divergence m alice~0")));
  }
}

TEST(LongMatch, AClientThatJoinsAfterLabelsWereForgottenIsComparedAtOnce) {
  for (const bool has_other_server : {false, true}) {
    CheckedLog log;
    GrowingSource server("m", "server");
    if (has_other_server) log.append(whole_source("m", "server~old", [](EventSink&) {}));
    observe_from(server.sink(), 0, 20'000);
    send(log, server.take());
    GrowingSource early("m", "early");
    observe_from(early.sink(), 19'990, 20'000);
    send(log, early.take());
    name_client(server.sink(), "early");
    send(log, server.take());
    log.save();
    log.restart();
    expect_prompt_divergence(log, server, 20'000);
    log.check(std::chrono::seconds(1));
    EXPECT_EQ(log.tellings, 1U);
  }
}

TEST(LongMatch, ASideThatIsFarBehindIsNotTakenForOneThatJoinedLate) {
  const Batches client =
      whole_source("m", "alice", [](EventSink& sink) { observe_from(sink, 0, 30'000, 5); });
  const Batches server = whole_source("m", "server", [](EventSink& sink) { observe_from(sink, 0, 30'000); });
  for (const bool server_first : {false, true}) {
    CheckedLog log;
    send(log, server_first ? server : client);
    send(log, server_first ? client : server);
    log.settle();
    EXPECT_THAT(log.told, ElementsAre(StartsWith("divergence m alice")));
  }
}

// The earlier server has named another client, or has stopped, or both.
TEST(LongMatch, AClientWhoseServerIsLateIsNotBlamedForDifferingFromAnotherPlays) {
  constexpr int kFrames = 5000;
  const auto play = [](EventSink& sink, double value) {
    const AttributeValue x{sink.intern("x"), value};
    for (int frame = 0; frame < kFrames; ++frame) {
      const std::string label = std::to_string(frame);
      sink.set_clock(static_cast<std::uint64_t>(frame), frame);
      sink.write(event::StateObserved{.actor = sink.intern("hero"), .attributes = {&x, 1}, .sync = label});
    }
  };
  for (const auto& [names, stops] : {std::pair(true, true), {true, false}, {false, true}}) {
    for (const bool own_server_comes : {false, true}) {
      CheckedLog log;
      GrowingSource earlier("m", "server~1");
      play(earlier.sink(), 1);
      if (names) name_client(earlier.sink(), "alice~1");
      send(log, stops ? earlier.stop() : earlier.take());
      GrowingSource client("m", "alice~2");
      play(client.sink(), 2);
      send(log, client.take());
      EXPECT_THAT(log.told, IsEmpty());
      if (own_server_comes) {
        send(log, whole_source("m", "server~2", [&](EventSink& sink) {
               play(sink, 2);
               name_client(sink, "alice~2");
             }));
      }
      if (!stops) log.append(earlier.stop());
      log.append(client.stop());
      log.settle();
      EXPECT_THAT(log.told, SizeIs(own_server_comes ? 0 : kFrames));
      EXPECT_EQ(log.told, log.offline());
    }
  }
}

TEST(LongMatch, ADifferenceFromARunningServerThatNamesNobodyIsToldAfterTheTimeout) {
  CheckedLog log;
  GrowingSource client("m", "alice");
  GrowingSource server("m", "server");
  for (int frame = 0; frame < 10; ++frame) {
    client.sink().set_clock(static_cast<std::uint64_t>(frame), frame);
    observe_from(client.sink(), frame, frame + 1, 1);
    observe_from(server.sink(), frame, frame + 1);
    log.append(client.take());
    send(log, server.take());
    EXPECT_THAT(log.told, SizeIs(frame > 6 ? 1 : 0)) << frame;
  }
}

// The first world is played on a server that is not recorded. This pins a limit that the docs state.
TEST(LongMatch, AVerdictIsPairedWithTheOldWorldsKeyOnlyIfItOvertakesTheEndOfThatWorld) {
  for (const bool overtakes : {false, true}) {
    CheckedLog log;
    GrowingSource client("m", "alice");
    EventSink& sink = client.sink();
    activate(sink, 1);
    send(log, client.take());
    sink.write(event::WorldEnded{});
    sink.write(event::ActivationRequested{sink.intern("hero"), sink.intern("dash"), 1});
    if (!overtakes) send(log, client.take());
    send(log, whole_source("m", "server", [](EventSink& server) { answer(server, "alice", 1, 0); }));
    sink.write(event::ActivationRejected{sink.intern("dash"), 1});
    log.append(client.stop());
    log.settle();
    EXPECT_THAT(log.offline(), IsEmpty());
    EXPECT_THAT(log.told, SizeIs(overtakes ? 1 : 0));
  }
}

TEST(LongMatch, ASourceThatTheRuntimeWroteIsStillStrictAfterARestart) {
  CheckedLog log;
  GrowingSource client("m", "alice");
  EventSink& sink = client.sink();
  sink.write(event::RuntimeStarted{});
  for (const std::uint64_t handle : {1, 2})
    sink.write(event::ActionPredicted{.handle = handle, .action = sink.intern("slide"), .key = 1});
  send(log, client.take());
  log.save();
  log.restart();
  sink.write(event::KeySwept{.key = 1, .outcome = SweepOutcome::rejected});
  sink.write(event::ActionEnded{.handle = 1, .cause = ActionEnd::rollback});
  send(log, client.take());
  EXPECT_THAT(log.told, ElementsAre(StartsWith("rollback-order m alice")));
}

}  // namespace
}  // namespace hindsight::test
