#pragma once

#include <cstdint>
#include <ostream>
#include <set>
#include <string>
#include <vector>

// What the generators need to know of events.fbs, in the order in which it is written.
namespace hindsight::generator {

enum class Kind : std::uint8_t { boolean, key, name, integer, number, text, enumeration, record };

struct FieldModel {
  std::string name;
  std::vector<std::string> doc;
  Kind kind = Kind::boolean;
  std::string type;  // The enum or struct, for those kinds.
  bool list = false;
  bool optional = false;
  unsigned offset = 0;  // In the vtable, or in the struct.
  std::set<std::string> attributes;
};

struct RecordModel {
  std::string name;
  std::vector<std::string> doc;
  std::vector<FieldModel> fields;
  std::size_t wire_size = 0;  // Structs only.
  std::size_t wire_alignment = 0;
  std::set<std::string> attributes;
};

struct EnumModel {
  std::string name;
  std::vector<std::string> doc;
  std::vector<std::string> values;
};

struct SchemaModel {
  std::vector<EnumModel> enums;
  std::vector<RecordModel> structs;
  std::vector<RecordModel> events;  // In the union's order.
};

// `binary_schema` is flatc's reflection output for events.fbs.
SchemaModel read_schema(const std::string& binary_schema);

std::string snake_case(const std::string& camel_case);

// `opening` begins each line: the indent and the mark of a comment.
void write_doc(const std::vector<std::string>& doc, const char* opening, std::ostream& out);

}  // namespace hindsight::generator
