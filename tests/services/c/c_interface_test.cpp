#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <thread>

#include <hindsight/checksum.hpp>
#include <hindsight/hindsight.h>

#include "schemas/events/event_fields.hpp"
#include "tests/services/c/allocation_count.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using testing::HasSubstr;

class CInterface : public testing::Test {
 protected:
  void open(const hindsight_publisher_options& options) {
    publisher = hindsight_publisher_open(&options);
    about.match = "m";
    source = hindsight_source_open(publisher, &about);
    ASSERT_NE(source, nullptr) << hindsight_last_error();
  }

  void open_file() {
    hindsight_publisher_options options{};
    options.file = path.c_str();
    open(options);
  }

  std::string close_and_export() {
    hindsight_source_close(source, "done");
    EXPECT_TRUE(hindsight_publisher_flush(publisher, 60'000)) << hindsight_last_error();
    hindsight_publisher_close(publisher);
    return run_hindsight({"export", path}).out;
  }

  TemporaryDirectory directory;
  std::string path = directory / "play";
  hindsight_source_options about{};
  hindsight_publisher* publisher = nullptr;
  hindsight_source* source = nullptr;
};

TEST_F(CInterface, CarriesEveryKindOfField) {
  open_file();
  hindsight_source_set_clock(source, 7, 0.25);
  const hindsight_modifier modifier{"mana", HINDSIGHT_OP_OVERRIDE, 3};
  const std::array<const char*, 3> names{"a", "b", "c"};
  const hindsight_effect_applied effect{5,     "hero",    "haste", HINDSIGHT_ORIGIN_REPLICATED,
                                        9,     true,      nullptr, false,
                                        true,  0,         false,   4,
                                        false, &modifier, 1,       names.data(),
                                        2,     &names[2], 1,       true,
                                        6,     "f.c:1"};
  EXPECT_TRUE(hindsight_write_effect_applied(source, &effect));
  const hindsight_attribute_value mana{"mana", 90};
  const hindsight_state_observed state{"hero", &mana, 1, true, nullptr, 0, "end", false};
  EXPECT_TRUE(hindsight_write_state_observed(source, &state));
  const std::string trace = close_and_export();
  EXPECT_THAT(
      trace,
      HasSubstr(
          R"("frame":7,"time":0.25,"type":"effect_applied","handle":5,"actor":"hero","effect":"haste",)"
          R"("origin":"replicated","key":9,"server_key":true,"duration":0,)"
          R"("modifiers":[{"attribute":"mana","op":"override","value":3}],"tags":["a","b"],"cues":["c"],)"
          R"("order":6,"site":"f.c:1"})"));
  EXPECT_THAT(trace, HasSubstr(R"("attributes":{"mana":90},"tags":[],"sync":"end"})"));
  EXPECT_THAT(trace, HasSubstr(R"("type":"source_stopped","reason":"done"})"));
}

TEST_F(CInterface, CarriesTraitsEndingsAndSkippedPredictions) {
  const std::array<const char*, 2> traits{"cumulative_acks", "acks_answer"};
  about.traits = traits.data();
  about.traits_count = traits.size();
  open_file();
  const hindsight_prediction_skipped skipped{"hero", "burn", "no key", nullptr};
  const hindsight_actor_destroyed destroyed{"hero"};
  const hindsight_world_ended ended{"travel", nullptr};
  EXPECT_TRUE(hindsight_write_prediction_skipped(source, &skipped));
  EXPECT_TRUE(hindsight_write_actor_destroyed(source, &destroyed));
  EXPECT_TRUE(hindsight_write_world_ended(source, &ended));
  const std::string trace = close_and_export();
  EXPECT_THAT(trace, HasSubstr(R"("traits":["cumulative_acks","acks_answer"]})"));
  EXPECT_THAT(trace, HasSubstr(R"("prediction_skipped","actor":"hero","what":"burn","reason":"no key"})"));
  EXPECT_THAT(trace, HasSubstr(R"("actor_destroyed","actor":"hero"})"));
  EXPECT_THAT(trace, HasSubstr(R"("world_ended","reason":"travel"})"));
}

TEST_F(CInterface, RecordsTicksWithChecksumsAndNoAllocation) {
  const std::size_t at_first = allocations_so_far();
  open_file();
  ASSERT_GT(allocations_so_far(), at_first) << "the library's allocations are not counted";
  const auto record = [&](std::uint64_t tick) {
    std::array<std::array<char, HINDSIGHT_CHECKSUM_SIZE>, 2> texts{};
    const char* before = hindsight_checksum(texts[0].data(), tick);
    const char* after = hindsight_checksum(texts[1].data(), 0xFEDCBA9876543210U + tick);
    const hindsight_tick_simulated step{"hero", tick, "null", before, after, nullptr};
    const hindsight_tick_confirmed confirmed{"hero", tick, after, nullptr};
    return hindsight_write_tick_simulated(source, &step) &&
           hindsight_write_tick_confirmed(source, &confirmed);
  };
  bool all_written = record(0);
  const std::size_t with_the_name = allocations_so_far();
  for (std::uint64_t tick = 1; tick <= 500; ++tick) all_written &= record(tick);
  EXPECT_EQ(allocations_so_far(), with_the_name);
  EXPECT_TRUE(all_written);
  const std::string trace = close_and_export();
  EXPECT_THAT(
      trace, HasSubstr(R"("tick":255,"input":null,"before":"00000000000000ff","after":"fedcba987654330f"})"));
  EXPECT_THAT(trace, HasSubstr(R"("tick_confirmed","timeline":"hero","tick":0,"state":"fedcba9876543210"})"));
}

TEST(Checksums, SpellEveryByteAsTwoHexDigits) {
  for (std::uint64_t byte = 0; byte < 256; ++byte) {
    const std::uint64_t value = byte << 56U | (255 - byte);
    EXPECT_EQ(std::string_view(Checksum(value)), fmt::format("\"{:016x}\"", value));
  }
}

TEST_F(CInterface, KnowsEveryTypeAndNoMore) {
  open_file();
  const char no_fields = 0;
  const std::array<std::uint64_t, 64> blank{};
  for (std::uint32_t type = 1; type <= kEventTypes; ++type) {
    if (hindsight_write(source, type, blank.data(), SIZE_MAX)) continue;
    EXPECT_THAT(hindsight_last_error(),
                testing::StartsWith(std::string(type_name(blank_event(type - 1))) + ": field"));
  }
  EXPECT_FALSE(hindsight_write(source, kEventTypes + 1, &no_fields, 0));
  EXPECT_THAT(hindsight_last_error(), HasSubstr("no event type"));
  close_and_export();
}

TEST_F(CInterface, TakesARemovalsKeyAndAheadOnlyFromACallerThatHasThoseFields) {
  open_file();
  const hindsight_effect_removed removed{1, HINDSIGHT_REMOVAL_CAUSE_PREDICTED, 3};
  const hindsight_state_observed observed{"hero", nullptr, 0, false, nullptr, 0, "end", true};
  // The numbers of the types and of their fields, as the first release's header gives them.
  EXPECT_TRUE(hindsight_write(source, 18, &removed, 2));
  EXPECT_TRUE(hindsight_write(source, 24, &observed, 4));
  EXPECT_TRUE(hindsight_write_effect_removed(source, &removed));
  EXPECT_TRUE(hindsight_write_state_observed(source, &observed));
  const std::string trace = close_and_export();
  for (const char* end : {R"("cause":"predicted"})", R"("sync":"end"})", R"("cause":"predicted","key":3})",
                          R"("sync":"end","ahead":true})"})
    EXPECT_THAT(trace, HasSubstr(end));
}

TEST_F(CInterface, ReadsNoMoreFieldsThanAnOlderCallerHas) {
  open_file();
  const hindsight_window_opened window{1, 2, "not yet a field"};
  EXPECT_TRUE(hindsight_write(source, 5, &window, 2));
  EXPECT_THAT(close_and_export(), HasSubstr(R"("type":"window_opened","key":1,"parent":2})"));
}

TEST_F(CInterface, ABadEventIsNamedAndLeavesAGap) {
  open_file();
  const hindsight_key_caught_up bad{40'000, false};
  EXPECT_FALSE(hindsight_write_key_caught_up(source, &bad));
  EXPECT_STREQ(hindsight_last_error(), "key_caught_up: field \"key\" is above 32767, the highest key");
  close_and_export();
  EXPECT_THAT(run_hindsight({"verify", path}).out, HasSubstr("sequence-gap"));
}

TEST_F(CInterface, ThreadsShareASourceAndLoseNothing) {
  RecorderProcess recorder(path);
  hindsight_publisher_options options{};
  options.endpoint = recorder.endpoint().c_str();
  options.blocking = true;
  open(options);
  const std::string name = hindsight_source_name(source);
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([this] {
        for (int index = 0; index < 5000; ++index) {
          const std::string actor = std::to_string(index);
          const char* tag = actor.c_str();
          const hindsight_tags_changed tags{actor.c_str(), &tag, 1, nullptr, 0};
          hindsight_write_tags_changed(source, &tags);
        }
      });
    }
  }
  close_and_export();
  EXPECT_EQ(stored_seqs(path, "m", name), seq_range(1, 20'002));
}

TEST_F(CInterface, PresentsATicket) {
  const auto line_from = [](std::vector<std::string> arguments) {
    const std::string out = run_hindsight(std::move(arguments)).out;
    return out.substr(0, out.find('\n'));
  };
  const std::string server_key = line_from({"keygen", "-o", directory / "recorder"});
  line_from({"ticket", "keygen", "-o", directory / "matchmaker"});
  const std::string ticket =
      line_from({"ticket", "sign", "--key", directory / "matchmaker", "--match", "m", "--source", "alice"});
  const RecorderProcess recorder(
      path, {"--key", directory / "recorder", "--ticket-keys", directory / "matchmaker.pub"});
  hindsight_publisher_options options{};
  options.endpoint = recorder.endpoint().c_str();
  options.server_key = server_key.c_str();
  options.ticket = ticket.c_str();
  about.name = "alice";
  open(options);
  EXPECT_THAT(close_and_export(), HasSubstr("source_stopped"));
}

TEST_F(CInterface, AGamePlaysOnIfThePublisherCannotOpen) {
  hindsight_publisher_options options{};
  options.endpoint = "nowhere";
  publisher = hindsight_publisher_open(&options);
  EXPECT_EQ(publisher, nullptr);
  EXPECT_THAT(hindsight_last_error(), HasSubstr("nowhere"));
  source = hindsight_source_open(publisher, &about);
  hindsight_source_set_clock(source, 1, 1);
  const hindsight_note note{"unheard"};
  EXPECT_FALSE(hindsight_write_note(source, &note));
  hindsight_source_close(source, nullptr);
  hindsight_publisher_close(publisher);
}

}  // namespace
}  // namespace hindsight::test
