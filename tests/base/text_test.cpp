#include <gmock/gmock.h>

#include "base/json/json_writer.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/timestamp.hpp"
#include "base/text/utf8.hpp"

namespace hindsight {
namespace {

TEST(Text, NothingThatSteersATerminalIsPrinted) {
  EXPECT_EQ(printable("a\x1B[2J\n\xC2\x9B\xFF 玲"), R"(a\x1b[2J\x0a\u009b\xff 玲)");
  std::string json;
  JsonWriter(json).value("\x1B\x7F\xC2\x9B\"玲");
  EXPECT_EQ(json, R"("\u001b\u007f\u009b\"玲")");
}

TEST(Text, OverlongFormsAndSurrogatesAreNotUtf8) {
  EXPECT_TRUE(is_utf8("é玲😀"));
  for (const char* bad : {"\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE7\x8E"})
    EXPECT_FALSE(is_utf8(bad));
  EXPECT_EQ(repair_utf8("a\xFF玲玲", 8), "a\uFFFD玲");
}

TEST(Text, TimestampsAreReadInAnyZoneAndWrittenInUtc) {
  EXPECT_EQ(format_timestamp(*parse_timestamp("2024-02-29T23:30:01.25-01:00")), "2024-03-01T00:30:01.250Z");
  EXPECT_EQ(format_timestamp(*parse_timestamp("1969-12-31")), "1969-12-31T00:00:00.000Z");
  for (const char* bad :
       {"2023-02-29", "2024-01-01T24:00:00Z", "2024-01-01T10:00:00Zulu", "01/02/2024", ""}) {
    EXPECT_FALSE(parse_timestamp(bad)) << bad;
  }
}

}  // namespace
}  // namespace hindsight
