#include "schemas/generator/cpp_headers.hpp"

namespace hindsight::generator {
namespace {

constexpr const char* kCppPreamble = "// Generated from events.fbs. Do not edit.\n#pragma once\n\n";

std::string cpp_element_type(const FieldModel& field) {
  switch (field.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::key:
      return "std::uint16_t";
    case Kind::name:
      return "Name";
    case Kind::integer:
      return "std::uint64_t";
    case Kind::number:
      return "double";
    case Kind::text:
      return "std::string_view";
    case Kind::enumeration:
    case Kind::record:
      break;
  }
  return field.type;
}

std::string cpp_type(const FieldModel& field) {
  const std::string type =
      field.list ? "std::span<const " + cpp_element_type(field) + ">" : cpp_element_type(field);
  return field.optional ? "std::optional<" + type + ">" : type;
}

void write_cpp_enum(const EnumModel& model, std::ostream& out) {
  write_doc(model.doc, "//", out);
  out << "enum class " << model.name << " : std::uint8_t {";
  for (const std::string& value : model.values) out << ' ' << value << ',';
  out << " };\nconstexpr std::array<std::string_view, " << model.values.size() << "> value_names("
      << model.name << ") {\n  return {";
  for (const std::string& value : model.values) out << '"' << value << "\", ";
  out << "};\n}\nconstexpr std::string_view to_string(" << model.name
      << " value) { return value_names(value)[static_cast<std::size_t>(value)]; }\n\n";
}

void write_cpp_struct(const RecordModel& model, std::ostream& out) {
  write_doc(model.doc, "//", out);
  out << "struct " << model.name << " {\n";
  for (const FieldModel& field : model.fields) {
    write_doc(field.doc, "  //", out);
    out << "  " << cpp_type(field) << ' ' << field.name << "{};"
        << (field.attributes.contains("needed") ? "  // Required.\n" : "\n");
  }
  out << "};\n\n";
}

void write_description(const RecordModel& model, const char* scope, std::ostream& out) {
  out << "template <>\nstruct Schema<" << scope << model.name << "> {\n"
      << "  static constexpr std::string_view kName = \"" << snake_case(model.name) << "\";\n";
  out << "  static constexpr EventClass kClass{";
  for (const char* flag :
       {"added", "by_client", "opens_handle", "closes_handle", "slot_data", "stateless", "remark"}) {
    if (model.attributes.contains(flag)) out << '.' << flag << " = true, ";
  }
  out << "};\n";
  if (model.wire_size != 0) {
    out << "  static constexpr std::size_t kWireSize = " << model.wire_size << ";\n"
        << "  static constexpr std::size_t kWireAlignment = " << model.wire_alignment << ";\n";
  }
  out << "  template <class Record, class Visitor>\n"
      << "  HINDSIGHT_INLINE static void fields(Record& record, Visitor&& visit) {\n";
  for (const FieldModel& field : model.fields) {
    out << "    visit(Field{.name = \"" << field.name << "\", .offset = " << field.offset;
    for (const char* flag : {"needed", "keyword", "json", "timestamp", "object", "from_server", "added"}) {
      if (field.attributes.contains(flag)) out << ", ." << flag << " = true";
    }
    out << "}, record." << field.name << ");\n";
  }
  out << "  }\n};\n\n";
}

}  // namespace

void write_event_types(const SchemaModel& schema, std::ostream& out) {
  out << kCppPreamble;
  for (const char* header :
       {"array", "cstdint", "optional", "span", "string_view", "variant", "hindsight/name.hpp"}) {
    out << "#include <" << header << ">\n";
  }
  out << "\nnamespace hindsight {\n\n";
  for (const EnumModel& model : schema.enums) write_cpp_enum(model, out);
  for (const RecordModel& model : schema.structs) write_cpp_struct(model, out);
  out << "namespace event {\n\n";
  for (const RecordModel& model : schema.events) write_cpp_struct(model, out);
  out << "}  // namespace event\n\n// Later releases may add alternatives at the end.\nusing EventBody = "
         "std::variant<";
  for (const RecordModel& model : schema.events) {
    out << "\n    event::" << model.name << (&model == &schema.events.back() ? "" : ",");
  }
  out << ">;\n\n}  // namespace hindsight\n";
}

void write_event_schema(const SchemaModel& schema, std::ostream& out) {
  out << kCppPreamble << "#include <hindsight/events.hpp>\n\n#include \"schemas/events/field.hpp\"\n\n"
      << "namespace hindsight {\n\n";
  for (const RecordModel& model : schema.structs) write_description(model, "", out);
  for (const RecordModel& model : schema.events) write_description(model, "event::", out);
  out << "}  // namespace hindsight\n";
}

}  // namespace hindsight::generator
