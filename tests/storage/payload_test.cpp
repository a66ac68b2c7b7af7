#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "schemas/trace/trace_writer.hpp"
#include "storage/audit/base64.hpp"
#include "storage/bytes/compression.hpp"
#include "storage/log/envelope.hpp"
#include "storage/payload/batch_filter.hpp"
#include "storage/payload/batch_restorer.hpp"
#include "storage/payload/payload_reader.hpp"
#include "storage/payload/prepared_batch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/odd_batches.hpp"

namespace hindsight::storage {
namespace {

using namespace test;

std::string batch_of(std::span<const Event> events, Seq previous_seq = 0) {
  std::string bytes;
  BatchEncoder encoder([&bytes](SealedBatch batch) { bytes = std::move(batch.bytes); });
  encoder.start("m", "s", previous_seq);
  for (const Event& event : events) EXPECT_TRUE(encoder.add(event).passed());
  encoder.seal();
  return bytes;
}

std::string trace_of(const Payload& payload) {
  Names names;
  PayloadReader reader(names);
  std::string trace = std::to_string(reader.open(payload));
  while (const Event* event = reader.next()) append_trace_line(trace, "m", "s", *event);
  return trace;
}

// Each type with every field given, and then with only those that it needs. The last has a field that no
// schema knows.
std::string batch_of_every_type() {
  Filler filler;
  std::vector<Event> events;
  for (std::size_t index = 0; index < 2 * kEventTypes; ++index) {
    const std::size_t frame = index / 3;
    Event& event =
        events.emplace_back(Event{index + 9, frame, static_cast<double>(frame) / 60, blank_event(index / 2)});
    for_each_field(event.body, [&](const Field& field, auto& member) {
      if (field.needed || index % 2 == 0) filler(field, member);
    });
  }
  const Extra extra{filler.names.intern("colour"), R"({"r":1})"};
  events.back().extra = {&extra, 1};
  return batch_of(events, 5);
}

TEST(Packing, KeepsEveryFieldOfEveryType) {
  const std::string sent = batch_of_every_type();
  const PreparedBatch batch = BatchPreparer().prepare(sent);
  ASSERT_EQ(batch.form(), Form::packed);
  EXPECT_EQ(trace_of(batch.payload()), trace_of({Form::as_sent, batch.payload().seqs, sent}));
  EXPECT_EQ(BatchRestorer().restore("m", "s", batch.payload()), sent);
}

// These bytes are hashed into logs, and a worker that rebuilds its log must arrive at the same tree.
TEST(Packing, AlwaysGivesTheSameBytes) {
  const PreparedBatch batch =
      BatchPreparer().prepare(read_file(HINDSIGHT_SOURCE_DIR "/tests/data/log-format-2/every-type.batch"));
  EXPECT_EQ(to_base64(bytes_of(batch.hash)), "x5BHQIi2RlQWJpHqIc8cos3m3KyaxbnMCYa17A3KFkU=");
}

TEST(Packing, GivesTheSameBytesHoweverTheEventsWereEncoded) {
  const std::array events{Event{.seq = 1, .body = event::KeySwept{1}}};
  BatchPreparer preparer;
  ASSERT_NE(HandMade{}.bytes(), batch_of(events));
  EXPECT_EQ(preparer.prepare(HandMade{}.bytes()).packed, preparer.prepare(batch_of(events)).packed);
}

double odd_number(std::mt19937_64& random, std::uint64_t kind) {
  const auto count = static_cast<double>(static_cast<std::int64_t>(random()) >> (random() % 64));
  const auto any = std::bit_cast<double>(random());
  const std::array numbers{count,
                           count / 1e3,
                           count / 1e6,
                           count / 1e9,
                           double{static_cast<float>(count / 7)},
                           count / 60,
                           -0.0,
                           std::isfinite(any) ? any : 5e-324};
  return numbers.at(kind % numbers.size());
}

TEST(Packing, KeepsEveryBitOfEveryNumber) {
  std::mt19937_64 random(1);
  Names names;
  const Name name = names.intern("x");
  const auto numbers_of = [](const Event& event) {
    const auto& effect = std::get<event::EffectApplied>(event.body);
    return std::array<std::uint64_t, 6>{
        event.frame,          std::bit_cast<std::uint64_t>(event.time),
        effect.handle,        effect.key,
        effect.order.value(), std::bit_cast<std::uint64_t>(effect.duration.value())};
  };
  for (std::uint64_t round = 0; round < 2000; ++round) {
    std::vector<Event> events(1 + random() % 8);
    Packer packer;
    packer.start({.first_seq = 1});
    for (Event& event : events) {
      event = {.frame = random() >> (random() % 64),
               .time = odd_number(random, round % 2 == 0 ? round / 2 : random()),
               .body = event::EffectApplied{.handle = random(),
                                            .actor = name,
                                            .effect = name,
                                            .key = static_cast<std::uint16_t>(random() % 32768),
                                            .duration = odd_number(random, random()),
                                            .order = random() >> (random() % 64)}};
      packer.add(event);
    }
    const std::string packed = packer.finish();
    PayloadReader reader(names);
    reader.open({Form::packed, {1, events.size()}, packed});
    for (const Event& event : events) ASSERT_EQ(numbers_of(*reader.next()), numbers_of(event)) << round;
  }
}

TEST(Packing, KeepsTheSignOfZeroAllTheWayToASubscriber) {
  Names names;
  const Name name = names.intern("x");
  const std::array events{Event{.seq = 1, .body = event::AttributeChanged{name, name, -0.0}}};
  const PreparedBatch batch = BatchPreparer().prepare(batch_of(events));
  const std::string restored = BatchRestorer().restore("m", "s", batch.payload());
  BatchReader reader(names);
  reader.open(restored);
  EXPECT_TRUE(std::signbit(std::get<event::AttributeChanged>(reader.next()->body).base));
}

TEST(Packing, LeavesABatchAsSentIfItHasATypeOrFieldOfALaterSchema) {
  BatchPreparer preparer;
  for (const std::string& sent : {HandMade{.type = wire::Body{200}}.bytes(), batch_with_later_field()}) {
    EXPECT_EQ(preparer.prepare(sent).payload(), (Payload{Form::as_sent, {1, 1}, sent}));
    EXPECT_EQ(preparer.prepare(sent, Form::packed).form(), Form::as_sent);
    EXPECT_EQ(preparer.prepare(HandMade{}.bytes()).form(), Form::packed);
  }
}

TEST(Packing, LeavesABatchAsSentIfASubscriberCouldNotTakeItSpeltOut) {
  const auto form_of = [](std::uint32_t copies, const std::string& text) {
    const auto note = [&](HandMade::Builder& out) {
      return wire::CreateNoteDirect(out, text.c_str()).Union();
    };
    return BatchPreparer()
        .prepare(HandMade{.tick = {0, 0, copies}, .type = wire::Body::Note, .body = note, .copies = copies}
                     .bytes())
        .form();
  };
  EXPECT_EQ(form_of(8, std::string(100'000, 'x')), Form::packed);
  EXPECT_EQ(form_of(11, std::string(100'000, 'x')), Form::as_sent);
  EXPECT_EQ(form_of(20'000, "x"), Form::packed);
  EXPECT_EQ(form_of(60'000, "x"), Form::as_sent);
}

TEST(Packing, WhatAnEarlierSenderDidNotKnowIsKeptSoAndReadAsWhatItNowIs) {
  Names names;
  const std::string sent =
      batch_of(std::array{Event{.seq = 1, .body = event::Unknown{names.intern("world_ended")}}});
  const PreparedBatch batch = BatchPreparer().prepare(sent);
  EXPECT_EQ(BatchRestorer().restore("m", "s", batch.payload()), sent);
  PayloadReader reader(names);
  reader.open(batch.payload());
  EXPECT_TRUE(std::holds_alternative<event::WorldEnded>(reader.next()->body));
}

TEST(Packing, ABatchThatIsCutShortOrHasMoreIsDamageAndSpoilsNoOther) {
  const std::string sent = batch_of_every_type();
  const PreparedBatch batch = BatchPreparer().prepare(sent);
  BatchRestorer restorer;
  const auto restored = [&](const std::string& bytes) {
    return restorer.restore("m", "s", {Form::packed, batch.payload().seqs, bytes});
  };
  for (std::size_t size = 0; size < batch.packed.size(); ++size)
    ASSERT_THROW(restored(batch.packed.substr(0, size)), Damage) << size;
  EXPECT_THROW(restored(batch.packed + '\0'), Damage);
  EXPECT_EQ(restored(batch.packed), sent);
}

TEST(BatchFilter, GivesABatchBackAndMakesItSmallerThanZstdAloneDoes) {
  const std::string batch = notes("m", "a", 1, 2000).bytes;
  const std::string stored = filter_and_compress(batch);
  std::string buffer;
  EXPECT_EQ(decompress_and_unfilter(stored, buffer), batch);
  EXPECT_LT(stored.size(), compress(batch).size() / 2);
  for (const std::string& damaged : {stored.substr(0, 3), stored.substr(0, 12),
                                     stored.substr(0, stored.size() - 1), "\xFF" + stored.substr(1)})
    EXPECT_THROW(decompress_and_unfilter(damaged, buffer), Damage);
}

TEST(BatchFilter, IsUndoneForAnyBytesAndAnyRuns) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string original(4 + random() % 1000, '\0');
    for (char& byte : original) byte = static_cast<char>(random() % 2 == 0 ? 0xFF : random());
    const auto some_run = [&, words = static_cast<std::uint32_t>(original.size() / 4)] {
      const auto first = static_cast<std::uint32_t>(random() % words);
      return BatchFilter::Words{first, static_cast<std::uint32_t>(random() % (words - first + 1))};
    };
    const BatchFilter filter{some_run(), some_run()};
    std::string bytes = original;
    filter.apply(bytes);
    filter.undo(bytes);
    ASSERT_EQ(bytes, original) << round;
  }
}

// A worker that rebuilds its log encodes every envelope again, and must arrive at the same tree.
TEST(Envelope, IsAlwaysEncodedAsTheSameBytes) {
  Envelope envelope{Position{7},  {"sender", WallTime(WallTime::duration(1234567))}, "m", "a", 3, 9,
                    sha256({"x"})};
  EXPECT_EQ(to_base64(bytes_of(sha256({encode_envelope(envelope)}))),
            "orsrkxNVnW/PYvqihXxJ8XCfzV+WNnhaV7ctSb3B1VQ=");
  envelope.form = Form::packed;
  EXPECT_EQ(encode_envelope(envelope),
            "HSPACKED\7\x87\xAD\x4B\6sender\1m\1a\3\11" + std::string(bytes_of(sha256({"x"}))));
}

}  // namespace
}  // namespace hindsight::storage
