#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

class Auditing : public testing::Test {
 protected:
  // Its output, with no final newline.
  static std::string run(const std::vector<std::string>& arguments, int status = 0) {
    const Ran ran = run_hindsight(arguments);
    EXPECT_EQ(ran.status, status) << ran.out << ran.err;
    return ran.out.substr(0, ran.out.size() - 1);
  }

  TemporaryDirectory scratch;
  std::string log = scratch / "log";
  std::string trace = HINDSIGHT_SOURCE_DIR "/tests/data/traces/legal-rejected.jsonl";
  std::string audit_key = scratch / "audit.key";
  std::string verifier = run({"audit", "keygen", "-o", audit_key, "--name", "example.com/matches"});
};

TEST_F(Auditing, FollowsAnEventFromItsSenderToAProof) {
  run({"keygen", "-o", scratch / "recorder.key"});
  write_file(scratch / "allow", "game-7 " + run({"keygen", "-o", scratch / "game.key"}) + " publish * *\n");
  const std::string checkpoints = scratch / "checkpoints";
  RecorderProcess recorder(
      log, {"--key", scratch / "recorder.key", "--allow", scratch / "allow", "--checkpoints", checkpoints,
            "--checkpoint-every", "0", "--checkpoint-key", audit_key});
  run({"publish", trace, "--to", recorder.endpoint(), "--server-key", scratch / "recorder.key.pub", "--key",
       scratch / "game.key"});
  EXPECT_EQ(recorder.stop(SIGTERM), 0);

  EXPECT_THAT(run({"audit", "verify", log, "--checkpoint", checkpoints, "--verifier", verifier}),
              HasSubstr("first 2 entries"));
  EXPECT_THAT(run({"audit", "receipts", log, "--source", "alice", "--seq", "7"}),
              testing::EndsWith("from \"game-7\""));
  EXPECT_THAT(run({"audit", "attempts", log, "--source", "alice", "--since", "1h"}),
              testing::EndsWith("alice tried dash with hero, key 1: refused, cooldown  (server #3)"));
  run({"audit", "attempts", log, "--source", "alice", "--until", "1h"}, 2);
  run({"audit", "prove", log, "--source", "alice", "--seq", "9", "--checkpoint", checkpoints, "-o",
       scratch / "proof"});
  std::filesystem::remove_all(log);
  EXPECT_THAT(run({"audit", "check", scratch / "proof", "--verifier", audit_key + ".pub"}),
              HasSubstr("\"type\":\"activation_rejected\""));
  const std::string stranger = run({"audit", "keygen", "-o", scratch / "other.key"});
  EXPECT_THAT(run({"audit", "check", scratch / "proof", "--verifier", stranger}, 1),
              HasSubstr("not signed by that key"));
  run({"audit", "keygen", "-o", audit_key}, 2);
}

TEST_F(Auditing, ARecorderAppendsNoCheckpointThatContradictsItsLast) {
  const std::string checkpoints = scratch / "checkpoints";
  const auto record = [&](const std::string& into, const char* match) {
    RecorderProcess recorder(into, {"--checkpoints", checkpoints});
    run({"publish", trace, "--to", recorder.endpoint(), "--as-match", match});
    EXPECT_EQ(recorder.stop(SIGTERM), 0);
    return recorder.process().err();
  };
  record(log, "first");
  run({"backup", log, "--to", scratch / "restored"});
  record(log, "second");
  EXPECT_THAT(record(scratch / "restored", "other"), HasSubstr("does not extend the last one"));
  EXPECT_THAT(run({"audit", "verify", log, "--checkpoint", checkpoints}), HasSubstr("first 4 entries"));
}

TEST_F(Auditing, GosNotePackageAcceptsASignedCheckpoint) {
  if (!std::filesystem::exists("/usr/share/gocode/src/golang.org/x/mod"))
    GTEST_SKIP() << "it needs golang-golang-x-mod-dev";
  run({"import", trace, "--log", log});
  const auto open_note = [this](const std::string& text) {
    return run_program(
        {"env", "GOPATH=/usr/share/gocode", "GO111MODULE=off", "GOCACHE=" + scratch / "go", "go", "run",
         std::string(HINDSIGHT_SOURCE_DIR) + "/tests/end_to_end/check_note.go", verifier},
        text);
  };
  const std::string checkpoint = run({"audit", "checkpoint", log, "--key", audit_key}) + "\n";
  EXPECT_EQ(open_note(checkpoint).out, run({"audit", "checkpoint", log}) + "\n");
  EXPECT_THAT(open_note("x" + checkpoint).err, HasSubstr("invalid signature"));
}

TEST_F(Auditing, AProofSaysWhomItDisclosesAndAStatementDisclosesNobodyElse) {
  std::string refusals;
  for (const char* client : {"alice", "bob", "bob"}) {
    refusals += fmt::format(
        R"({{"source":"server","type":"activation_refused","client":"{0}","actor":"{0}s-hero","ability":"dash"}})"
        "\n",
        client);
  }
  run({"import", write_file(scratch / "refusals.jsonl", refusals), "--log", log});
  const auto prove = [&](const std::string& seq, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"audit", "prove", log, "--source", "server", "--seq", seq});
    return run_hindsight(flags);
  };
  EXPECT_THAT(prove("1", {"--key", audit_key}).err,
              testing::AllOf(HasSubstr("discloses 2 more"), HasSubstr(R"(clients: "bob" (2))")));
  EXPECT_THAT(prove("1", {"--statement"}).err, HasSubstr("needs a --key"));
  const std::string checkpoints =
      write_file(scratch / "checkpoints", run({"audit", "checkpoint", log, "--key", audit_key}));
  const Ran stated = prove("1", {"--statement", "--key", audit_key, "--checkpoint", checkpoints});
  EXPECT_EQ(stated.err, "");
  EXPECT_THAT(stated.out, testing::Not(testing::AnyOf(HasSubstr("bob"), HasSubstr("\nbatch "))));

  const std::string statement = write_file(scratch / "statement", stated.out);
  const std::string proof = write_file(scratch / "proof", prove("3", {"--key", audit_key}).out);
  EXPECT_THAT(run({"audit", "check", proof, "--verifier", verifier}), HasSubstr("with the event's batch"));
  EXPECT_THAT(run({"audit", "check", statement, "--verifier", verifier}),
              testing::AllOf(HasSubstr("only the signer for the event"), HasSubstr("alices-hero")));
  EXPECT_THAT(run({"audit", "check", statement, "--against", proof}), HasSubstr("bears it out"));
  run({"audit", "check", statement, "--checkpoint", checkpoints}, 2);
  write_file(statement, std::string(stated.out).replace(stated.out.find("dash"), 4, "heal"));
  EXPECT_THAT(run({"audit", "check", statement, "--verifier", verifier}, 1), HasSubstr("not signed"));
  EXPECT_THAT(run({"audit", "check", statement, "--against", proof}, 1), HasSubstr("is false"));
}

TEST_F(Auditing, PruningHasADryRunAndLeavesTheAuditWhole) {
  for (const char* match : {"old", "new"}) run({"import", trace, "--log", log, "--as-match", match});
  write_file(scratch / "checkpoint", run({"audit", "checkpoint", log}));
  EXPECT_THAT(run({"prune", log, "--older-than", "0s", "--dry-run"}), HasSubstr("would prune 40 events"));
  EXPECT_THAT(run({"prune", log, "--older-than", "1h"}), HasSubstr("pruned 0 events"));
  EXPECT_THAT(run({"prune", log, "--match", "old"}), HasSubstr("pruned 20 events"));
  EXPECT_THAT(run({"audit", "verify", log, "--checkpoint", scratch / "checkpoint"}),
              HasSubstr("20 events, and 20 more were pruned"));
  EXPECT_THAT(run({"verify", log}), testing::AllOf(testing::StartsWith("clean"), HasSubstr("of 1 match")));
  EXPECT_THAT(run_hindsight({"verify", log, "--match", "old"}).err, HasSubstr("pruned"));
  EXPECT_THAT(run({"import", trace, "--log", log, "--as-match", "old"}), HasSubstr("stored 0 new"));
}

TEST_F(Auditing, StateOfABackupIsNotTakenFromItsOriginalsSnapshots) {
  const auto import_mana = [this](const std::string& into, int first_seq, int last_seq, int mana) {
    std::string lines;
    for (int seq = first_seq; seq <= last_seq; ++seq) {
      lines += fmt::format(
          R"({{"source":"a","seq":{},"type":"attribute_changed","actor":"hero","attribute":"mana","base":{}}})"
          "\n",
          seq, mana);
    }
    run({"import", write_file(scratch / "mana.jsonl", lines), "--log", into});
  };
  const auto state_of = [this](const std::string& input) {
    return run_program({"env", "XDG_CACHE_HOME=" + scratch / "cache", HINDSIGHT_PROGRAM, "state", input,
                        "--source", "a"})
        .out;
  };
  import_mana(log, 1, 1, 1);
  run({"backup", log, "--to", scratch / "backup"});
  import_mana(log, 2, 100'000, 777);
  import_mana(scratch / "backup", 2, 100'000, 555);
  EXPECT_THAT(state_of(log), HasSubstr("777"));
  ASSERT_GT(bytes_under(scratch / "cache"), 0);
  EXPECT_THAT(state_of(scratch / "backup"), HasSubstr("555"));
}

TEST_F(Auditing, DamageFailsTheAuditAndSalvageSaysWhatItCost) {
  run({"import", trace, "--log", log});
  run({"backup", log, "--to", scratch / "backup"});
  run({"salvage", scratch / "backup", "--to", scratch / "whole"});
  std::filesystem::path largest;
  for (const auto& file : std::filesystem::directory_iterator(log)) {
    if (file.path().extension() == ".sst" && read_file(file.path()).find("batches") != std::string::npos)
      largest = file.path();
  }
  write_file(largest, read_file(largest).replace(100, 4, "oops"));
  EXPECT_THAT(run({"audit", "verify", log}, 1), testing::StartsWith("FAILED"));
  run({"verify", log}, 2);
  EXPECT_THAT(run({"salvage", log, "--to", scratch / "rescued"}, 3),
              HasSubstr("events 1 to 15 of source \"alice\""));
}

}  // namespace
}  // namespace hindsight::test
