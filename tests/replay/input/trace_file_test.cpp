#include <algorithm>
#include <random>

#include "replay/input/input_file.hpp"
#include "schemas/events/limits.hpp"
#include "tests/replay/input/reading.hpp"

namespace hindsight::replay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kFirst =
    R"({"source":"玲","seq":1,"frame":3,"time":0.5,"type":"source_started","role":"client"})";
const std::string kSecond = R"({"source":"玲","seq":2,"frame":3,"time":0.5,"type":"note","text":"😀}"})";
const std::string kClean = kFirst + "\n" + kSecond + "\n";

TEST_F(Reading, ATraceReadsTheSameHoweverItWasSaved) {
  const std::string expected = read(kClean);
  ASSERT_THAT(expected, HasSubstr("😀"));
  const std::u16string wide =
      uR"({"source":"玲","frame":3,"time":0.5,"type":"source_started","role":"client"})"
      u"\r\n"
      uR"({"source":"玲","type":"note","text":"😀}"})";
  const std::vector<std::string> ways{
      "\xEF\xBB\xBF" + kClean,
      replaced(kClean, "\n", "\r\n"),
      replaced(kClean, "\n", "\r"),
      replaced(kClean, "\n", " \n\n\t\n"),
      kFirst + "\n" + kSecond,
      kClean + std::string(100, '\0'),
      kFirst + "\n\xEF\xBB\xBF" + kSecond,
      "[" + kFirst + "," + kSecond + "]",
      replaced("[\n" + kFirst + ",\n" + kSecond + "\n]\n", "\":", "\":\r\n  "),
      replaced(kClean, "{", "{\n"),
      kSecond + "\n" + kFirst,
      kClean + kClean,
      utf16_bytes(u"\uFEFF" + wide, false),
      utf16_bytes(u"\uFEFF" + wide, true),
      utf16_bytes(wide, false)};
  for (const std::string& saved : ways) EXPECT_EQ(read(saved), expected) << saved;
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(Reading, Utf16SurvivesAPairSplitBetweenReadsAndHalfAPair) {
  std::u16string faces;
  std::string expected;
  for (int count = 0; count < 40'000; ++count) {
    faces += u"😀";
    expected += "😀";
  }
  const std::u16string line = uR"({"source":"a","type":"note","text":")" + faces + u'\xD83D' + u"!\"}";
  for (const std::u16string start : {u"", u" "}) {
    EXPECT_TRUE(read(utf16_bytes(start + line, true)).ends_with(expected + "\uFFFD!\"}\n"));
  }
}

TEST_F(Reading, ARepeatedLineChangesNothingThatTheLinesAroundItLeaveOut) {
  const std::string first = "{\"source\":\"a\",\"type\":\"note\",\"text\":\"x\",\"seq\":1}\n";
  const std::string second = "{\"source\":\"a\",\"type\":\"note\",\"text\":\"y\",\"time\":2,\"frame\":9}\n";
  const std::string third = "{\"source\":\"a\",\"type\":\"note\",\"text\":\"z\"}\n";
  const std::string expected = read(first + second + third);
  ASSERT_THAT(expected, HasSubstr(R"("seq":3,"frame":9,"time":2)"));
  EXPECT_EQ(read(first + second + first + third), expected);
  EXPECT_THAT(read(first + second + replaced(first, "}", ",\"time\":1}")), HasSubstr("a different event #1"));
}

TEST_F(Reading, SeveralFilesMakeOneMatch) {
  const std::string expected = read(kClean);
  const std::string unnumbered = replaced(replaced(kClean, R"("seq":1,)", ""), R"("seq":2,)", "");
  EXPECT_EQ(read_paths(save({kSecond, kFirst})), expected);
  EXPECT_EQ(read_paths(save({kFirst, replaced(kSecond, R"("seq":2,)", "")})), expected);
  EXPECT_EQ(read_paths(save({unnumbered, unnumbered})), expected);
}

TEST_F(Reading, ALastLineThatWasCutOffIsAWarningAndAnyOtherAnError) {
  const std::string expected = read(kFirst);
  const std::string whole_line = "\n" + kSecond;
  for (std::size_t kept = 1; kept < kSecond.size(); ++kept) {
    warnings.clear();
    const std::string cut = kClean.substr(0, kFirst.size() + 1 + kept);
    EXPECT_EQ(read(cut), expected) << kept;
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("1.txt:2: the last line was cut off")));
    EXPECT_THAT(read(cut + whole_line), HasSubstr("1.txt:2: ")) << kept;
  }
  EXPECT_THAT(read("[\n" + kFirst + ",\n\n" + replaced(kSecond, "\"seq\":2", "\"seq\":\"x\"") + "]"),
              HasSubstr("1.txt:4: field \"seq\""));
}

TEST_F(Reading, TwoDifferentEventsWithOneSeqNameBothPlaces) {
  EXPECT_THAT(read_paths(save({kClean, "\n\n" + replaced(kSecond, "😀", "x")})),
              testing::ContainsRegex("2.txt:3: field \"seq\".*#2, at .*1.txt:2"));
}

TEST_F(Reading, WhatIsUnknownIsNamedOnce) {
  const std::string odd =
      "{\"source\":\"a\",\"type\":\"note\",\"text\":\"\",\"mood\":1}\n{\"source\":\"a\",\"type\":\"loot\","
      "\"gold\":2}\n";
  EXPECT_THAT(read(odd + odd), HasSubstr(R"("seq":4,"frame":0,"time":0,"type":"loot","gold":2})"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("1.txt:1: unknown field \"mood\""),
                                    HasSubstr("1.txt:2: unknown type \"loot\"")));
}

TEST_F(Reading, AnUnknownNumberOfAnySizeIsKeptIfItIsValidJson) {
  const auto read_number = [this](const std::string& number) {
    return read(R"({"source":"a","type":"loot","gold":)" + number + "}");
  };
  for (const std::string good : {"-0", "0.000", "-1.5E+999", "123456789012345678901234567890"})
    EXPECT_THAT(read_number(good), HasSubstr("\"gold\":" + good + "}"));
  for (const char* bad : {"007", "-", "1.", ".5", "+1", "1e", "0x10", "NaN", "1.2.3"})
    EXPECT_THAT(read_number(bad), HasSubstr("not valid JSON")) << bad;
}

TEST_F(Reading, WhatIsNotARecordingIsNeverReadAsAnEmptyOne) {
  for (const char* empty : {"", "\n\n", "\xEF\xBB\xBF", "[]"})
    EXPECT_THAT(read(empty), HasSubstr("holds no events"));
  EXPECT_THAT(read(std::string("\x7F"
                               "ELF\2\1\1\0\0",
                               9)),
              HasSubstr("binary file"));
  EXPECT_THAT(read("GET /index.html 200\n"), HasSubstr("not a trace or an Unreal log"));
  EXPECT_THAT(read(R"({"level":"info"})"), HasSubstr("\"type\" is missing"));
  EXPECT_THAT(read("Match of Friday\n" + kClean), HasSubstr("1.txt:1: it is not a JSON object"));
}

TEST_F(Reading, InputPastALimitIsRefused) {
  const std::string endless = "{\"text\":\"" + std::string(2 * limits::kMaxLineBytes, 'x');
  EXPECT_THAT(read(kClean + endless), HasSubstr("1.txt:3: the line is longer"));
  EXPECT_THAT(read("[" + endless), HasSubstr("1.txt:1: the event is longer"));
  std::string crowd;
  for (std::size_t source = 0; source <= limits::kMaxMatchSources; ++source)
    crowd += replaced(kFirst, "玲", std::to_string(source)) + "\n";
  EXPECT_THAT(read(crowd), HasSubstr("1.txt:4097: match \"default\" has more than 4096 sources"));
}

TEST(Staging, SortsAShuffledInputThroughItsTemporaryFile) {
  std::vector<Seq> order = test::seq_range(1, 3000);
  order.insert(order.end(), {5, 1500, 3000});
  std::ranges::shuffle(order, std::mt19937(3));
  Staging staging(10'000);
  staging.begin_file("shuffled");
  for (const Seq seq : order)
    staging.add(staging.source("m", "a"), {.seq = seq, .body = event::Note{std::to_string(seq)}}, 1);
  staging.finish(InputOptions().warn);
  Names names;
  const auto cursor = staging.sources("m").at(0)->read(names, 1000);
  for (const Seq seq : test::seq_range(1000, 3000))
    ASSERT_EQ(std::get<event::Note>(cursor->next()->body).text, std::to_string(seq));
  EXPECT_EQ(cursor->next(), nullptr);

  staging.add(staging.source("m", "a"), {.seq = 7, .body = event::Note{"another"}}, 2);
  EXPECT_THAT(test::error_of([&] { staging.finish(InputOptions().warn); }), HasSubstr("different event #7"));
}

}  // namespace
}  // namespace hindsight::replay
