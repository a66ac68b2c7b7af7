#include <gmock/gmock.h>

#include "replay/ticks/values/difference.hpp"
#include "replay/ticks/values/value.hpp"

namespace hindsight::replay::ticks {
namespace {

using Spellings = std::vector<std::pair<std::string_view, std::string_view>>;

TEST(TickValues, SpellingMakesNoDifference) {
  for (const auto& [left, right] :
       Spellings{{"1", "1.0"},
                 {"100", "1e2"},
                 {"0", "-0.0"},
                 {"-1.5", "-15E-1"},
                 {"0.1", "0.10000000000000001"},
                 {"1e23", "9.9999999999999992e+22"},
                 {"9007199254740993", "9007199254740993.000"},
                 {"18446744073709551615", "1.8446744073709551615e19"},
                 {"1e999", "1e999"},
                 {"7", " 7 "},
                 {R"("A/")", R"("\u0041\/")"},
                 {R"({"a":1,"b":[true,null]})", R"({ "b": [true, null], "\u0061": 1.0 })"},
                 {"not json", R"("not json")"},
                 {"007", R"("007")"},
                 {"1,2", R"("1,2")"}}) {
    EXPECT_EQ(digest_of(left), digest_of(right)) << left << " and " << right;
    EXPECT_THAT(difference_between(left, right).fields, testing::IsEmpty()) << left << " and " << right;
  }
}

TEST(TickValues, AnyOtherDifferenceCounts) {
  for (const auto& [left, right] : Spellings{{"1", R"("1")"},
                                             {"1", "-1"},
                                             {"0.5", "-0.5"},
                                             {"0.3", "0.30000000000000004"},
                                             {"true", R"("true")"},
                                             {"9007199254740993", "9007199254740992"},
                                             {"18446744073709551615", "18446744073709551614"},
                                             {"-9223372036854775807", "-9223372036854775808"},
                                             {"[1,2]", "[2,1]"},
                                             {"[]", "{}"},
                                             {"[[1],2]", "[[1,2]]"},
                                             {R"({"a":1,"b":2})", R"({"a":2,"b":1})"},
                                             {R"({"a":null})", "{}"},
                                             {R"({"a":"b"})", R"({"b":"a"})"}}) {
    EXPECT_NE(digest_of(left), digest_of(right)) << left << " and " << right;
    EXPECT_THAT(difference_between(left, right).fields, testing::Not(testing::IsEmpty()))
        << left << " and " << right;
  }
}

TEST(TickValues, ADifferenceNamesEachFieldByItsPath) {
  EXPECT_EQ(difference_text(difference_between(R"({"t":1,"players":[{"x":1},{"x":2,"hp":5}],"gone":[1]})",
                                               R"({"players":[{"x":1.0},{"hp":5,"x":3},7],"t":1})")),
            "gone [1] against (absent), players[1].x 2 against 3, players[2] (absent) against 7");
  EXPECT_EQ(difference_text(difference_between(R"("ab12")", R"("cd34")")), R"("ab12" against "cd34")");
  EXPECT_THAT(difference_text(difference_between("[1,1,1,1,1,1,1,1,1]", "[]")),
              testing::EndsWith(", and 3 more"));
}

TEST(TickValues, LongTextIsCutAroundWhereItDiffersAndNeverInsideACharacter) {
  std::string same;
  for (int letter = 0; letter < 200; ++letter) same += "é";
  const FieldDifference field =
      difference_between('"' + same + "L" + same + '"', '"' + same + "R" + same + '"').fields.at(0);
  EXPECT_THAT(field.left,
              testing::AllOf(testing::StartsWith("…é"), testing::HasSubstr("éLé"), testing::EndsWith("é…")));
  EXPECT_LT(field.right.size(), 70U);
}

TEST(TickValues, NestingPastTheLimitIsComparedAsText) {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_EQ(digest_of(deep), digest_of('"' + deep + '"'));
  EXPECT_EQ(difference_between(deep, "[]").fields.size(), 1U);
}

}  // namespace
}  // namespace hindsight::replay::ticks
