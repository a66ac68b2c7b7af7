#include <gmock/gmock.h>

#include <limits>

#include "schemas/batch/batch_encoder.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/events/event_store.hpp"
#include "schemas/trace/trace_parser.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/odd_batches.hpp"

namespace hindsight {
namespace {

using test::Filler;
using test::HandMade;
using testing::HasSubstr;

BatchHeader checked(std::string_view bytes) {
  Names names;
  BatchReader reader(names);
  const BatchHeader& header = reader.open(bytes);
  while (reader.next() != nullptr) {
  }
  return header;
}

std::string line_of(const Event& event) {
  std::string line;
  append_trace_line(line, "m", "s", event);
  return line;
}

TEST(Batch, EveryFieldOfEveryTypeSurvivesCopyingEncodingAndATrace) {
  for (std::size_t type = 0; type < kEventTypes; ++type) {
    Filler filler;
    Event event{.seq = 9, .frame = 1ULL << 40U, .time = 0.1 + 0.2, .body = blank_event(type)};
    for_each_field(event.body, filler);
    const std::string line = line_of(event);
    for_each_field(event.body,
                   [&](const Field& field, const auto&) { EXPECT_THAT(line, HasSubstr(field.name)); });

    EventStore store;
    std::string bytes;
    BatchEncoder encoder([&](const SealedBatch& batch) { bytes = " " + batch.bytes; });
    encoder.start("m", "s");
    ASSERT_TRUE(encoder.add(store.keep(event)).passed()) << line;
    encoder.seal();
    Names names;
    BatchReader reader(names);
    reader.open(std::string_view(bytes).substr(1));  // Not aligned.
    EXPECT_EQ(line_of(*reader.next()), line);
    EXPECT_EQ(reader.next(), nullptr);

    TraceParser parser(names);
    const std::string padded = line + std::string(TraceParser::kPadding, ' ');
    const TraceLine& parsed = parser.parse(std::string_view(padded).substr(0, line.size()));
    EXPECT_EQ(line_of({*parsed.seq, *parsed.frame, *parsed.time, parsed.event.body}), line);
  }
}

TEST(Batch, IsSealedAtAGapAndNamesTheSeqSentBefore) {
  std::vector<std::array<Seq, 3>> sealed;
  BatchEncoder encoder([&](const SealedBatch& batch) {
    const BatchHeader header = checked(batch.bytes);
    sealed.push_back({header.previous_seq, header.first_seq, header.last_seq});
  });
  encoder.start("m", "s");
  for (const Seq seq : {1, 2, 7, 8, 9}) encoder.add({.seq = seq, .body = event::Note{"x"}});
  encoder.seal();
  EXPECT_EQ(sealed, (std::vector<std::array<Seq, 3>>{{0, 1, 2}, {2, 7, 9}}));
}

TEST(Batch, StaysWithinItsLimitsWhateverTheEvents) {
  Names names;
  std::uint64_t events = 0;
  BatchEncoder encoder([&](const SealedBatch& batch) { events += checked(batch.bytes).events(); });
  encoder.start("m", "s");
  const std::string largest(limits::kMaxEventBytes, 'x');
  Seq seq = 0;
  while (seq < 9) encoder.add({.seq = ++seq, .body = event::Note{largest}});
  while (seq < 70'000)
    encoder.add({.seq = ++seq, .body = event::SourceStopped{names.intern(std::to_string(seq))}});
  encoder.add({.seq = ++seq, .body = event::SourceStopped{names.intern(std::string(5000, '\xFF'))}});
  encoder.seal();
  EXPECT_EQ(events, seq);
}

std::string refusal_of(const std::string& bytes) {
  return test::error_of([&] { checked(bytes); });
}

TEST(Batch, ABadHeaderIsRefusedWithItsReason) {
  EXPECT_EQ(refusal_of(HandMade{}.bytes()), "no error");
  EXPECT_THAT(refusal_of("hello, is this a recorder?"), HasSubstr("not a Hindsight batch"));
  EXPECT_THAT(refusal_of(HandMade{}.bytes().substr(0, 60)), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of(std::string(limits::kMaxBatchBytes + 1, 'x')), HasSubstr("the limit is"));
  EXPECT_THAT(refusal_of(HandMade{.version = 2}.bytes()), HasSubstr("batch format 2"));
  EXPECT_THAT(refusal_of(HandMade{.source = ""}.bytes()), HasSubstr("source's name is empty"));
  EXPECT_THAT(refusal_of(HandMade{.first_seq = 0}.bytes()), HasSubstr("first_seq"));
  EXPECT_THAT(refusal_of(HandMade{.first_seq = ~Seq{0}}.bytes()), HasSubstr("first_seq"));
  EXPECT_THAT(refusal_of(HandMade{.previous_seq = 1}.bytes()), HasSubstr("previous_seq"));
  EXPECT_THAT(refusal_of(HandMade{.name = "\xC0\xAF"}.bytes()), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal_of(HandMade{.tick = {0, 0, 2}}.bytes()), HasSubstr("ticks cover 2 events of 1"));
  EXPECT_THAT(refusal_of(HandMade{.copies = 0}.bytes()), HasSubstr("0 events"));
}

TEST(Batch, WhatTheFlatBuffersVerifierPassesIsStillRefused) {
  const auto with_body = [](wire::Body type, auto make) {
    return refusal_of(
        HandMade{.type = type, .body = [make](HandMade::Builder& out) { return make(out).Union(); }}.bytes());
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(refusal_of(HandMade{.tick = {nan, 0, 1}}.bytes()), HasSubstr("\"time\" is not a finite"));
  EXPECT_THAT(with_body(wire::Body::Note, [](auto&) { return flatbuffers::Offset<void>(); }),
              HasSubstr("no body"));
  EXPECT_THAT(with_body(wire::Body::KeySwept, [](auto& out) { return wire::CreateKeySwept(out, 40'000); }),
              HasSubstr("above 32767"));
  EXPECT_THAT(with_body(wire::Body::KeySwept,
                        [](auto& out) { return wire::CreateKeySwept(out, 1, wire::SweepOutcome{9}); }),
              HasSubstr("\"outcome\" has an unknown value"));
  EXPECT_THAT(with_body(wire::Body::TagsChanged, [](auto& out) { return wire::CreateTagsChanged(out, 2); }),
              HasSubstr("not in the batch's table"));
  EXPECT_THAT(with_body(wire::Body::TagsChanged, [](auto& out) { return wire::CreateTagsChanged(out); }),
              HasSubstr("\"actor\" is missing"));
  EXPECT_THAT(with_body(wire::Body::Note, [](auto& out) { return wire::CreateNoteDirect(out, "\xFF"); }),
              HasSubstr("not UTF-8"));
}

TEST(Batch, OneLongTextSharedByManyEventsIsRefused) {
  const std::string text(200'000, 'x');
  const auto note = [&](HandMade::Builder& out) { return wire::CreateNoteDirect(out, text.c_str()).Union(); };
  EXPECT_THAT(
      refusal_of(
          HandMade{.tick = {0, 0, 60'000}, .type = wire::Body::Note, .body = note, .copies = 60'000}.bytes()),
      HasSubstr("unfold"));
}

TEST(Batch, WhatTheFirstReleaseStoredAsUnknownIsReadAsWhatItNowIs) {
  Names names;
  const Extra traits{names.intern("traits"), R"(["cumulative_acks"])"};
  std::string bytes;
  BatchEncoder encoder([&](SealedBatch batch) { bytes = std::move(batch.bytes); });
  encoder.start("m", "s");
  EXPECT_TRUE(encoder.add({.seq = 1, .body = event::SourceStarted{}, .extra = {&traits, 1}}).passed());
  EXPECT_TRUE(encoder.add({.seq = 2, .body = event::Unknown{names.intern("world_ended")}}).passed());
  EXPECT_TRUE(encoder.add({.seq = 3, .body = event::Unknown{names.intern("actor_destroyed")}}).passed());
  EXPECT_FALSE(encoder.add({.seq = 4, .body = event::Unknown{names.intern("note")}}).passed());
  encoder.seal();
  BatchReader reader(names);
  reader.open(bytes);
  EXPECT_EQ(std::get<event::SourceStarted>(reader.next()->body).traits.size(), 1U);
  EXPECT_TRUE(std::holds_alternative<event::WorldEnded>(reader.next()->body));
  EXPECT_TRUE(std::holds_alternative<event::Unknown>(reader.next()->body)) << "it lacks its actor";
}

TEST(Batch, ARemovalsKeyAndTheRuntimesWordsAreReadOutOfTheFirstReleasesUnknownParts) {
  Names names;
  const Extra key{names.intern("key"), "3"};
  const Extra ahead{names.intern("ahead"), "true"};
  const Extra rulebook{names.intern("rulebook"), R"("9f")"};
  std::string bytes;
  BatchEncoder encoder([&](SealedBatch batch) { bytes = std::move(batch.bytes); });
  encoder.start("m", "s");
  for (const Event& event :
       {Event{.seq = 1, .body = event::Unknown{names.intern("runtime_started")}, .extra = {&rulebook, 1}},
        Event{.seq = 2, .body = event::EffectRemoved{1, RemovalCause::predicted}, .extra = {&key, 1}},
        Event{.seq = 3, .body = event::StateObserved{names.intern("hero")}, .extra = {&ahead, 1}}})
    ASSERT_TRUE(encoder.add(event).passed());
  encoder.seal();
  BatchReader reader(names);
  reader.open(bytes);
  EXPECT_EQ(std::get<event::RuntimeStarted>(reader.next()->body).rulebook, "9f");
  EXPECT_EQ(std::get<event::EffectRemoved>(reader.next()->body).key, 3);
  EXPECT_TRUE(std::get<event::StateObserved>(reader.next()->body).ahead);
}

TEST(Batch, ATypeFromALaterSchemaIsReadAsUnknown) {
  Names names;
  BatchReader reader(names);
  const std::string bytes = HandMade{.type = wire::Body{200}}.bytes();
  reader.open(bytes);
  EXPECT_EQ(type_name(reader.next()->body), "unknown_type_200");
}

}  // namespace
}  // namespace hindsight
