#include <gmock/gmock.h>

#include "base/error/error.hpp"
#include "schemas/trace/trace_parser.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight {
namespace {

using testing::HasSubstr;

// The line's own fields as we would write them, or the error.
std::string reread(const std::string& line) {
  Names names;
  TraceParser parser(names);
  const std::string padded = line + std::string(TraceParser::kPadding, '"');
  std::string out;
  try {
    JsonWriter json(out);
    write_event_fields(json, parser.parse(std::string_view(padded).substr(0, line.size())).event);
  } catch (const Error& error) {
    return error.what();
  }
  return out;
}

std::string with_source(const std::string& fields) { return reread(R"({"source":"a",)" + fields + "}"); }

TEST(TraceLine, ReadsTheSameHoweverItIsSpelt) {
  for (const char* fields : {R"("type":"key_swept","key":7,"outcome":"dropped")",
                             R"("outcome":"dropped","key":7,"type":"key_swept")",
                             R"("type":" Key_Swept "," KEY ":"7","Outcome":"DROPPED ")",
                             R"("type":"key_swept","key":7.0,"outcome":"dropped","seq":null)",
                             R"("typ\u0065" : "key_swept" , "key" : 0.7e1 , "outcome" : "dropped")"}) {
    EXPECT_EQ(with_source(fields), R"("type":"key_swept","key":7,"outcome":"dropped")") << fields;
  }
}

TEST(TraceLine, KeepsWhatItDoesNotKnowAsItCame) {
  for (
      const char* fields :
      {R"("type":"note","text":"x","Mood":{"id":123456789012345678901234567890,"f":1.50,"n":null})",
       R"("type":"Loot_Dropped","key":"gold","actor":[1e999])",
       R"("type":"effect_applied","handle":18446744073709551615,"actor":"a","effect":"e","origin":"predicted",)"
       R"("modifiers":[{"attribute":"mana","op":"add","value":0,"channel":2}])",
       R"("type":"state_observed","actor":"a","tags":[])"}) {
    EXPECT_EQ(with_source(fields), fields);
  }
}

TEST(TraceLine, ABadOneNamesItsField) {
  const std::string effect =
      R"("type":"effect_applied","handle":1,"actor":"a","effect":"e","origin":"predicted",)";
  for (const auto& [fields, problem] : std::vector<std::pair<std::string, std::string>>{
           {R"("key":1)", R"("type" is missing)"},
           {R"("type":"window_opened")", R"("key" is missing)"},
           {R"("type":"window_opened","key":32768)", R"("key" must be a whole number from 0 to 32767)"},
           {R"("type":"window_opened","key":-1)", R"("key" must be a whole number)"},
           {R"("type":"window_opened","key":1.5)", R"("key" must be a whole number)"},
           {R"("type":"window_opened","key":1,"KEY":2)", R"("KEY" is given twice)"},
           {R"("type":"note","text":"x","seq":0)", R"("seq" counts from 1)"},
           {R"("type":"note","text":"x","time":"NaN")", R"("time" must be a finite number)"},
           {R"("type":"note","text":["x"])", R"("text" must be text)"},
           {R"("type":"note","text":hello)", R"("text" is not valid JSON)"},
           {R"("type":"note","text":"C:\Users")", R"("text" is not valid JSON: it holds a bad escape)"},
           {R"("type":"note","text":"x","time":"+-5")", R"("time" must be a finite number)"},
           {R"("type":"note","text":"x","time":.5)", R"("time" is not valid JSON)"},
           {R"("type":"window_opened","key":007)", R"("key" is not valid JSON)"},
           {R"("type":"source_started","role":client)", R"("role" is not valid JSON)"},
           {R"("type":"source_started","role":"host")", R"("role" must be one of client, server)"},
           {R"("type":"source_started","role":"client","wall_time":"noon")",
            R"("wall_time" is not an RFC 3339)"},
           {R"("type":"source_stopped","reason":")" + std::string(1025, 'x') + '"',
            R"("reason" is longer than 1024)"},
           {effect + R"("modifiers":[{"attribute":"m","op":"add"}])",
            R"("modifiers" has a bad item 1: field "value" is missing)"},
           {R"("type":"note","text":"x","deep":)" + std::string(5000, '[') + std::string(5000, ']'),
            R"("deep" nests deeper than 64)"},
           {"\"type\":\"note\",\"text\":\"caf\xE9\"", "not UTF-8"},
           {R"("type":"note" "text":"x")", "not valid JSON"},
           {R"("type":"note","text":"x":"y","seq":2)", "not valid JSON"},
           {R"("type":"note","text":"x"}{"source":"b")", "more follows"}}) {
    EXPECT_THAT(with_source(fields), HasSubstr(problem));
  }
  EXPECT_THAT(reread(R"({"type":"note","text":"x"})"), HasSubstr(R"("source" is missing)"));
}

TEST(TraceLine, APayloadThatIsNotJsonIsWrittenAsText) {
  Names names;
  for (const auto& [payload, written] :
       std::vector<std::pair<std::string, std::string>>{{" { \"a\" :\n 1 } ", R"({"a":1})"},
                                                        {"{oops", R"("{oops")"},
                                                        {R"(1],"key":[9)", R"("1],\"key\":[9")"},
                                                        {"1,2", R"("1,2")"}}) {
    std::string out;
    JsonWriter json(out);
    write_event_fields(json, {.body = event::DataSent{.actor = names.intern("a"), .payload = payload}});
    EXPECT_THAT(out, testing::EndsWith("\"payload\":" + written));
  }
}

}  // namespace
}  // namespace hindsight
