#include "storage/audit/audit.hpp"

#include <gmock/gmock.h>

#include "storage/audit/proof.hpp"
#include "storage/log/database.hpp"
#include "storage/log/envelope_reader.hpp"
#include "storage/log/layout.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage {
namespace {

using namespace test;
using testing::HasSubstr;

// Eight batches, of sources "a" and "b" in turn. The one at position N holds event N / 2 + 1.
class Audit : public testing::Test {
 protected:
  Audit() {
    fill(path, "");
    checkpoint = make_checkpoint(LogReader(path), key);
  }

  void fill(const std::string& log, std::string_view fourth_suffix) {
    LogWriter writer(log,
                     {.id = "one", .on_append = [this](SharedBlock block) { journaled = std::move(block); }});
    for (Seq position = 0; position < 8; ++position) {
      const Seq seq = position / 2 + 1;
      writer.append(
          BatchPreparer().prepare(
              notes("m", position % 2 == 0 ? "a" : "b", seq, seq, position == 3 ? fourth_suffix : "").bytes),
          {"alice", {}});
    }
    writer.commit();
    rows.assign(journaled->rows().begin(), journaled->rows().end());
  }

  // Through RocksDB itself, so that every checksum is valid. No value deletes the key.
  void edit(Table table, const std::string& entry, const std::optional<std::string>& value) const {
    const Database database(path, Database::Mode::write);
    database.check(value ? database.db().Put({}, database.handle(table), entry, *value)
                         : database.db().Delete({}, database.handle(table), entry),
                   "edit");
  }

  // Both store `rows` as they now are.
  void rewrite_envelopes(BlockPlace place = BlockPlace::at_rest) const {
    BlockWriter block(place);
    for (const EnvelopeRow& row : rows) block.add(row);
    const bool at_rest = place == BlockPlace::at_rest;
    if (at_rest && rows.size() == 8) block.add_node(3, checkpoint.root);
    edit(Table::envelopes, layout::block_key({}), at_rest ? std::optional(block.finish()) : std::nullopt);
    if (!at_rest) edit(Table::journal, layout::position_key({}), block.finish());
  }
  std::string rewrite_run(std::uint64_t source, const std::vector<std::size_t>& positions) const {
    std::vector<const EnvelopeRow*> run(positions.size());
    std::ranges::transform(positions, run.begin(),
                           [this](std::size_t position) { return &rows.at(position); });
    edit(Table::batches, layout::batch_key(SourceId{source}, run.front()->seqs.first), encode_run(run).value);
    return encode_run(run).value;
  }

  std::string failure() const {
    return error_of([this] { audit(LogReader(path), {checkpoint}); });
  }

  TemporaryDirectory scratch;
  std::string path = scratch / "log";
  std::optional<SigningKey> key = SigningKey::generate("example.com/log");
  Checkpoint checkpoint;
  SharedBlock journaled;
  std::vector<EnvelopeRow> rows;
  std::string forged = BatchPreparer().prepare(notes("m", "b", 2, 2, "!").bytes).packed;
};

TEST_F(Audit, PassesALogThatOnlyGrew) {
  LogWriter writer(path);
  writer.store(notes("m", "c", 1, 3).bytes);
  writer.commit();
  EXPECT_EQ(audit(LogReader(path), {checkpoint}).events, 11);
}

TEST_F(Audit, PassesWhatWasOnlyWrittenAgain) {
  rewrite_envelopes();
  rewrite_run(1, {1, 3, 5, 7});
  EXPECT_EQ(failure(), "no error");
}

TEST_F(Audit, NamesAnEditedBatch) {
  rows[3].journaled = forged;
  rewrite_run(1, {1, 3, 5, 7});
  EXPECT_THAT(failure(), HasSubstr("position 3 was edited"));
}

TEST_F(Audit, NamesAnEditedBatchInTheJournal) {
  rows[3].journaled = forged;
  rewrite_envelopes(BlockPlace::journal);
  EXPECT_THAT(failure(), HasSubstr("position 3 was edited"));
}

TEST_F(Audit, NamesTheStretchOfAnEditThatMendedItsOwnCheck) {
  rows[3].journaled = forged;
  rows[3].leaf_check = leaf_check_of(merkle::leaf_hash(encode_envelope(rows[3].envelope(sha256({forged})))));
  rewrite_run(1, {1, 3, 5, 7});
  rewrite_envelopes();
  EXPECT_THAT(failure(), HasSubstr("a position from 0 to 7 was edited"));
}

TEST_F(Audit, NamesAnEditedSenderTimeOrSource) {
  const std::vector<EnvelopeRow> intact = rows;
  const std::array<std::function<void(EnvelopeRow&)>, 3> changes{
      [](EnvelopeRow& row) { row.sender = "carol", row.has_first_sender = false; },
      [](EnvelopeRow& row) { row.received += std::chrono::microseconds(1); },
      [](EnvelopeRow& row) { row.source_id = SourceId{0}; }};
  for (const auto& change : changes) {
    rows = intact;
    change(rows[5]);
    rewrite_envelopes();
    EXPECT_THAT(failure(), HasSubstr("position 5 was edited"));
  }
}

TEST_F(Audit, NamesARemovedBatch) {
  rewrite_run(0, {0, 2});
  EXPECT_THAT(failure(), HasSubstr("position 4 was removed"));
  edit(Table::batches, layout::batch_key(SourceId{1}, 1), std::nullopt);
  EXPECT_THAT(failure(), HasSubstr("position 1 was removed"));
}

TEST_F(Audit, NamesRemovedEnvelopes) {
  LogWriter(path).store(notes("m", "c", 1, 1).bytes);
  rows.resize(6);
  rewrite_envelopes();
  EXPECT_THAT(failure(), HasSubstr("position 6 was removed"));
}

TEST_F(Audit, NamesReorderedEnvelopes) {
  std::swap(rows[2], rows[4]);
  rewrite_envelopes();
  EXPECT_THAT(failure(), HasSubstr("position 2 was edited"));
}

TEST_F(Audit, NamesABatchPassedOffAsPruned) {
  const std::string whole = rewrite_run(1, {1, 3, 5, 7});
  storage::Run run;
  run.open(1, whole);
  edit(Table::batches, layout::batch_key(SourceId{1}, 1), run.pruned_value());
  EXPECT_THAT(failure(), HasSubstr("position 1 was removed, and no pruning is recorded"));
}

TEST_F(Audit, NamesACutTailEvenIfTheSizeFileWentToo) {
  rows.pop_back();
  rewrite_envelopes();
  rewrite_run(1, {1, 3, 5});
  std::filesystem::remove(path + "/DURABLE");
  EXPECT_THAT(failure(), HasSubstr("position 7 and all after it were removed"));
}

TEST_F(Audit, FindsABatchOrASourceThatWasSlippedIn) {
  rows[7].seqs = {9, 9};
  rewrite_run(1, {7});
  EXPECT_THAT(failure(), HasSubstr("holds 9 batches"));
  edit(Table::catalog, layout::catalog_key({"m", "ghost"}), layout::catalog_value(SourceId{0}));
  EXPECT_THAT(failure(), HasSubstr("lists 3 sources"));
}

TEST_F(Audit, FindsASourceThatTheCatalogSwapped) {
  edit(Table::catalog, layout::catalog_key({"m", "b"}), layout::catalog_value(SourceId{0}));
  EXPECT_THAT(failure(), HasSubstr("position 1 was removed from its source"));
}

struct AuditOfFormatOne : Audit {
  AuditOfFormatOne() {
    path = scratch / "old";
    std::filesystem::copy(HINDSIGHT_SOURCE_DIR "/tests/data/log-format-1/log", path);
    checkpoint = make_checkpoint(LogReader(path), key);
  }

  std::string envelope_at(std::uint64_t position) const {
    return LogReader(path)
        .view()
        .database()
        .get(Table::envelopes, layout::position_key(Position{position}))
        .value();
  }
};

TEST_F(AuditOfFormatOne, NamesAnEditedOrMovedOrRemovedEnvelope) {
  const std::string source = stored_envelope(path, 2).source;
  std::string value = envelope_at(2);
  edit(Table::envelopes, layout::position_key(Position{2}), value.replace(value.find(source), 1, "?"));
  EXPECT_THAT(failure(), HasSubstr("position 2 was"));
  edit(Table::envelopes, layout::position_key(Position{2}), envelope_at(0));
  EXPECT_THAT(failure(), HasSubstr("position 2 holds the envelope of position 0"));
  edit(Table::envelopes, layout::position_key(Position{2}), std::nullopt);
  EXPECT_THAT(failure(), HasSubstr("position 2 was removed"));
}

TEST_F(AuditOfFormatOne, NamesAnEditedBatch) {
  const Envelope first = stored_envelope(path, 0);
  edit(Table::batches, layout::batch_key(SourceId{0}, first.first_seq),
       layout::batch_value_header({Position{0}, static_cast<std::uint32_t>(first.events())}) +
           notes(first.match, first.source, first.first_seq, first.last_seq).bytes);
  EXPECT_THAT(failure(), HasSubstr("position 0 was edited"));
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
      Proof::parse(Proof::of(LogReader(path).view(), SourceId{1}, 2, checkpoint).to_string(), "proof");
  EXPECT_EQ(proof.check().receipt.sender, "alice");
  const auto altered = [&proof](auto change) {
    Proof copy = proof;
    change(copy);
    return error_of([&copy] { copy.check(); });
  };
  EXPECT_THAT(altered([](Proof& copy) { copy.seq = 7; }), HasSubstr("does not hold event #7"));
  EXPECT_THAT(altered([this](Proof& copy) { copy.batch = forged; }), HasSubstr("envelope's hash"));
  EXPECT_THAT(altered([](Proof& copy) { copy.envelope[copy.envelope.find("alice")] = 'A'; }),
              HasSubstr("root"));
  EXPECT_THAT(altered([](Proof& copy) { copy.path.pop_back(); }), HasSubstr("root"));
}

TEST_F(Audit, AFalseStatementIsCaughtByItsSignatureOrElseByTheBatch) {
  const Proof whole = Proof::of(LogReader(path).view(), SourceId{1}, 2, checkpoint);
  Proof stated = Proof::parse(whole.as_statement(*key).to_string(), "statement");
  EXPECT_EQ(stated.event(), whole.event());
  EXPECT_TRUE(stated.is_signed_by(key->verifier()));
  EXPECT_EQ(error_of([&] { stated.check_against(whole); }), "no error");
  const Proof neighbour = Proof::of(LogReader(path).view(), SourceId{1}, 3, checkpoint);
  EXPECT_THAT(error_of([&] { stated.check_against(neighbour); }), HasSubstr("another batch"));

  Proof moved = neighbour.as_statement(*key);
  moved.statement = stated.statement;
  EXPECT_FALSE(moved.is_signed_by(key->verifier()));
  EXPECT_THAT(error_of([&] { moved.check(); }), HasSubstr("is not event #3"));

  std::string& event = stated.statement->event;
  event.replace(event.find(R"("text":"2")"), 10, R"("text":"9")");
  EXPECT_FALSE(stated.is_signed_by(key->verifier()));
  EXPECT_THAT(error_of([&] { stated.check_against(whole); }), HasSubstr("the statement is false"));
}

}  // namespace
}  // namespace hindsight::storage
