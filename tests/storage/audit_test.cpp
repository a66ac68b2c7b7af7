#include "storage/audit/audit.hpp"

#include <gmock/gmock.h>

#include "storage/audit/proof.hpp"
#include "storage/log/database.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;
using testing::HasSubstr;

// Eight batches of source "a": the one at position N holds event N + 1.
class Audit : public testing::Test {
 protected:
  Audit() {
    fill(path, "");
    checkpoint = make_checkpoint(LogReader(path), key);
  }

  static void fill(const std::string& log, std::string_view fourth_suffix) {
    LogWriter writer(log, {.id = "one"});
    BatchChecker checker;
    for (Seq seq = 1; seq <= 8; ++seq)
      writer.append(prepare(notes("m", "a", seq, seq, seq == 4 ? fourth_suffix : "").bytes, checker),
                    {"alice", {}});
    writer.commit();
  }

  // Through RocksDB itself, so that every checksum is valid. No value deletes the key.
  void edit(Table table, const std::string& entry, const std::optional<std::string>& value) const {
    const Database database(path, Database::Mode::write);
    database.check(value ? database.db().Put({}, database.handle(table), entry, *value)
                         : database.db().Delete({}, database.handle(table), entry),
                   "edit");
  }

  std::string stored(Table table, const std::string& entry) const {
    return *LogReader(path).view().database().get(table, entry);
  }
  std::string failure() const {
    return error_of([this] { audit(LogReader(path), {checkpoint}); });
  }

  TemporaryDirectory scratch;
  std::string path = scratch / "log";
  std::optional<SigningKey> key = SigningKey::generate("example.com/log");
  Checkpoint checkpoint;
};

TEST_F(Audit, PassesALogThatOnlyGrew) {
  LogWriter writer(path);
  writer.store(notes("m", "b", 1, 3).bytes);
  writer.commit();
  EXPECT_EQ(audit(LogReader(path), {checkpoint}).events, 11);
}

TEST_F(Audit, NamesAnEditedBatch) {
  edit(Table::batches, layout::batch_key(SourceId{0}, 4),
       layout::batch_value_header({Position{3}, 1}) + notes("m", "a", 4, 4, "!").bytes);
  EXPECT_THAT(failure(), HasSubstr("position 3 was edited"));
}

TEST_F(Audit, NamesAnEditedSender) {
  std::string value = stored(Table::envelopes, layout::envelope_key(Position{5}));
  edit(Table::envelopes, layout::envelope_key(Position{5}), value.replace(value.find("alice"), 5, "carol"));
  EXPECT_THAT(failure(), HasSubstr("position 5 was edited"));
}

TEST_F(Audit, NamesARemovedBatch) {
  edit(Table::batches, layout::batch_key(SourceId{0}, 3), std::nullopt);
  EXPECT_THAT(failure(), HasSubstr("position 2 was removed"));
}

TEST_F(Audit, NamesARemovedEnvelope) {
  edit(Table::envelopes, layout::envelope_key(Position{2}), std::nullopt);
  EXPECT_THAT(failure(), HasSubstr("position 2 was removed"));
}

TEST_F(Audit, NamesReorderedEnvelopes) {
  const std::string second = stored(Table::envelopes, layout::envelope_key(Position{2}));
  edit(Table::envelopes, layout::envelope_key(Position{2}),
       stored(Table::envelopes, layout::envelope_key(Position{4})));
  edit(Table::envelopes, layout::envelope_key(Position{4}), second);
  EXPECT_THAT(failure(), HasSubstr("position 2 holds the envelope of position 4"));
}

TEST_F(Audit, NamesABatchPassedOffAsPruned) {
  edit(Table::batches, layout::batch_key(SourceId{0}, 7),
       layout::batch_value_header({Position{6}, 1, Codec::pruned}));
  EXPECT_THAT(failure(), HasSubstr("position 6 was removed, and no pruning is recorded"));
}

TEST_F(Audit, NamesACutTailEvenIfTheSizeFileWentToo) {
  edit(Table::envelopes, layout::envelope_key(Position{7}), std::nullopt);
  edit(Table::batches, layout::batch_key(SourceId{0}, 8), std::nullopt);
  std::filesystem::remove(path + "/DURABLE");
  EXPECT_THAT(failure(), HasSubstr("position 7 and all after it were removed"));
}

TEST_F(Audit, FindsABatchOrASourceThatWasSlippedIn) {
  edit(Table::batches, layout::batch_key(SourceId{0}, 9),
       layout::batch_value_header({Position{7}, 1}) + notes("m", "a", 9, 9).bytes);
  EXPECT_THAT(failure(), HasSubstr("holds 9 batches"));
  edit(Table::catalog, layout::catalog_key({"m", "ghost"}), layout::catalog_value(SourceId{0}));
  EXPECT_THAT(failure(), HasSubstr("lists 2 sources"));
}

TEST_F(Audit, OnlyACheckpointShowsALogRewrittenWhole) {
  path = scratch / "forged";
  fill(path, "!");
  EXPECT_EQ(audit(LogReader(path), {}).events, 8);
  EXPECT_THAT(failure(), HasSubstr("rewritten"));
}

TEST_F(Audit, ASignatureHoldsForOneKeyAndOneText) {
  const VerifierKey verifier =
      VerifierKey::parse(SigningKey::parse(key->to_secret_string()).verifier().to_string());
  std::vector<Checkpoint> read =
      parse_checkpoints("\xEF\xBB\xBF" + checkpoint.to_string() + "\r\n" + checkpoint.body(), "file");
  ASSERT_EQ(read.size(), 2);
  EXPECT_TRUE(read[0].is_signed_by(verifier));
  EXPECT_FALSE(read[0].is_signed_by(SigningKey::generate("example.com/log").verifier()));
  EXPECT_FALSE(read[1].is_signed_by(verifier));
  --read[0].size;
  EXPECT_FALSE(read[0].is_signed_by(verifier));
  EXPECT_THAT(error_of([] { parse_checkpoints("origin\n08\nAAAA\n", "file"); }), HasSubstr("file:2"));
}

TEST_F(Audit, AProofStandsAloneAndCannotBeAltered) {
  const Proof proof =
      Proof::parse(Proof::of(LogReader(path).view(), SourceId{0}, 6, checkpoint).to_string(), "proof");
  EXPECT_EQ(proof.check().receipt.sender, "alice");
  const auto altered = [&proof](auto change) {
    Proof copy = proof;
    change(copy);
    return error_of([&copy] { copy.check(); });
  };
  EXPECT_THAT(altered([](Proof& copy) { copy.seq = 7; }), HasSubstr("does not hold event #7"));
  EXPECT_THAT(altered([](Proof& copy) { copy.batch = notes("m", "a", 6, 6, "!").bytes; }),
              HasSubstr("envelope's hash"));
  EXPECT_THAT(altered([](Proof& copy) { copy.envelope[copy.envelope.find("alice")] = 'A'; }),
              HasSubstr("root"));
  EXPECT_THAT(altered([](Proof& copy) { copy.path.pop_back(); }), HasSubstr("root"));
}

}  // namespace
}  // namespace hindsight::storage
