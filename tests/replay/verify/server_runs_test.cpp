// Runs of abilities that a server begins under its own keys, over a match long enough for those to come
// round.

#include <gmock/gmock.h>

#include <array>

#include "replay/verify/match_verifier.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::uint64_t kKeysInALap = 32767;

// A client and its server, checked as a recorder checks them.
class ServerRuns : public testing::Test {
 protected:
  enum Who : std::uint8_t { kClient, kServer };

  ServerRuns() {
    verifier_.allow_losing_step();
    write(kClient, event::SourceStarted{.role = Role::client});
    write(kServer, event::SourceStarted{.role = Role::server});
    request(1);
  }

  // The client asks for an ability so many times, and is answered each time.
  void request(std::uint64_t times) {
    for (; times != 0; --times) {
      const std::uint16_t key = key_of(requests_++);
      write(kClient, event::ActivationRequested{.actor = hero_, .ability = dash_, .key = key});
      write(kServer,
            event::ActivationAccepted{.client = alice_, .actor = hero_, .ability = dash_, .key = key});
      write(kClient, event::ActivationConfirmed{.ability = dash_, .key = key});
      write(kClient, event::KeyCaughtUp{.key = key});
    }
  }

  // One side's run of an ability under the server's key of that count.
  void run(Who who, std::string_view ability, std::uint64_t count, double seconds = 0.001) {
    const Name name = names_.intern(ability);
    const Name client = who == kServer ? alice_ : Name();
    const std::uint16_t key = key_of(count);
    write(who, event::AbilityStarted{
                   .actor = hero_, .ability = name, .key = key, .server_key = true, .client = client});
    time_ += seconds;
    write(who, event::AbilityEnded{
                   .actor = hero_, .ability = name, .key = key, .server_key = true, .client = client});
  }

  // Ends the match a minute later, and returns why checks were skipped.
  std::vector<std::string> finish() {
    time_ += 60;
    for (const Who who : {kClient, kServer}) write(who, event::SourceStopped{});
    std::vector<std::string> reasons;
    for (const SourceSummary& source : verifier_.finish()) {
      for (const Skipped& skipped : source.skipped) reasons.emplace_back(skipped.reason);
    }
    return reasons;
  }

  bool has_lost_step() const { return verifier_.has_lost_step(); }
  const std::vector<std::string>& fired() const { return fired_; }

 private:
  static std::uint16_t key_of(std::uint64_t count) {
    return static_cast<std::uint16_t>(count % kKeysInALap + 1);
  }
  void write(Who who, const EventBody& body) {
    verifier_.feed(places_.at(who), {++seqs_.at(who), static_cast<std::uint64_t>(time_ * 60), time_, body});
  }

  Names names_;
  Name alice_ = names_.intern("alice");
  Name hero_ = names_.intern("hero");
  Name dash_ = names_.intern("dash");
  std::vector<std::string> fired_;
  MatchVerifier verifier_{"m", {}, [this](const Finding& found) { fired_.emplace_back(found.rule->name); }};
  std::array<MatchVerifier::Place, 2> places_{verifier_.add_source(alice_),
                                              verifier_.add_source(names_.intern("server"))};
  std::array<Seq, 2> seqs_{};
  std::uint64_t requests_ = 0;
  double time_ = 1;
};

TEST_F(ServerRuns, ThoseOfTheServerAloneDoNotPileUpUntilTheMatchMustBeReadAgain) {
  for (std::uint64_t count = 0; count < 3 * kKeysInALap; ++count) {
    run(kServer, std::array{"poison", "burn", "bleed"}.at(count % 3), count);
    if (count % 4 == 0) request(1);
  }
  EXPECT_FALSE(has_lost_step());
  EXPECT_THAT(finish(), IsEmpty());
  EXPECT_THAT(fired(), IsEmpty());
}

TEST_F(ServerRuns, AKeyThatComesRoundOnTheServerAloneLeavesNothingUnchecked) {
  run(kServer, "poison", 5);
  run(kServer, "poison", 5 + kKeysInALap);
  EXPECT_THAT(finish(), IsEmpty());
}

TEST_F(ServerRuns, TwoUnderOneKeyAreReportedAsSkippedIfTheClientRanOneToo) {
  run(kServer, "roar", 5);
  run(kServer, "roar", 5);
  run(kClient, "roar", 5);
  EXPECT_THAT(finish(), ElementsAre("ran an ability twice under one key"));
}

TEST_F(ServerRuns, OneThatTheClientMissedIsNotComparedWithTheNextLaps) {
  run(kServer, "roar", 5, 20);
  request(1000);
  run(kClient, "roar", 5 + kKeysInALap);
  run(kServer, "roar", 5 + kKeysInALap);
  EXPECT_THAT(finish(), IsEmpty());
  EXPECT_THAT(fired(), IsEmpty());
}

TEST_F(ServerRuns, OneThatTheServerDidNotRecordIsNotComparedWithTheNextLaps) {
  run(kClient, "roar", 5, 20);
  request(kKeysInALap / 2 + 100);
  run(kServer, "roar", 5 + kKeysInALap);
  run(kClient, "roar", 5 + kKeysInALap);
  EXPECT_THAT(finish(), IsEmpty());
  EXPECT_THAT(fired(), IsEmpty());
}

TEST_F(ServerRuns, OneThatTheClientBeginsLateIsStillCompared) {
  run(kServer, "roar", 5, 20);
  for (std::uint64_t count = 6; count < 5000; ++count) run(kServer, "poison", count);
  request(200);
  run(kClient, "roar", 5);
  finish();
  EXPECT_THAT(fired(), ElementsAre("end-mismatch"));
}

}  // namespace
}  // namespace hindsight::replay
