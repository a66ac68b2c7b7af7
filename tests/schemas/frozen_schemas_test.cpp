#include <flatbuffers/idl.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "tests/support/fixtures.hpp"

// `flatc --conform` misses a deleted last field or union member, so the comparison is our own.
namespace hindsight {
namespace {

std::string type_text(const flatbuffers::Type& type) {
  std::string text = std::to_string(type.base_type) + "/" + std::to_string(type.element);
  if (type.struct_def != nullptr) text += type.struct_def->name;
  return type.enum_def != nullptr ? text + type.enum_def->name : text;
}

// One line for each thing that stored bytes depend on. A compatible schema only adds lines.
std::set<std::string> facts_of(const std::filesystem::path& file, const std::string& text) {
  flatbuffers::Parser parser;
  const std::string directory = file.parent_path();
  std::array<const char*, 2> includes{directory.c_str(), nullptr};
  EXPECT_TRUE(parser.Parse(text.c_str(), includes.data(), file.c_str())) << parser.error_;
  std::set<std::string> facts{"identifier " + parser.file_identifier_};
  for (const flatbuffers::StructDef* record : parser.structs_.vec) {
    std::string demanded = record->name + " has size " + std::to_string(record->bytesize) + " and demands";
    for (const flatbuffers::FieldDef* field : record->fields.vec) {
      facts.insert(record->name + "." + field->name + " at " + std::to_string(field->value.offset) + " is " +
                   type_text(field->value.type) + " = " + field->value.constant);
      if (field->IsRequired() || field->attributes.Lookup("needed") != nullptr) demanded += " " + field->name;
    }
    facts.insert(demanded);
  }
  for (const flatbuffers::EnumDef* choices : parser.enums_.vec) {
    for (const flatbuffers::EnumVal* value : choices->Vals()) {
      facts.insert(choices->name + "." + value->name + " = " + std::to_string(value->GetAsInt64()));
    }
  }
  return facts;
}

const std::filesystem::path kFrozen = HINDSIGHT_SOURCE_DIR "/tests/data/frozen-schemas";

TEST(FrozenSchemas, TodaysSchemasOnlyAddToThem) {
  int compared = 0;
  for (const auto& frozen : std::filesystem::directory_iterator(kFrozen)) {
    const std::filesystem::path current = HINDSIGHT_SOURCE_DIR "/schemas" / frozen.path().filename();
    const std::set<std::string> today = facts_of(current, test::read_file(current));
    for (const std::string& fact : facts_of(frozen, test::read_file(frozen.path())))
      EXPECT_TRUE(today.contains(fact)) << fact;
    ++compared;
  }
  EXPECT_GE(compared, 4);
}

TEST(FrozenSchemas, ADeletedLastUnionMemberWouldShow) {
  std::string text = test::read_file(kFrozen / "events.fbs");
  const std::set<std::string> whole = facts_of(kFrozen / "events.fbs", text);
  text.erase(text.rfind("TickConfirmed,"), std::string_view("TickConfirmed,").size());
  EXPECT_EQ(facts_of(kFrozen / "events.fbs", text).size() + 1, whole.size());
}

}  // namespace
}  // namespace hindsight
