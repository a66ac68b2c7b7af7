#include "schemas/generator/c_headers.hpp"

#include <cctype>

namespace hindsight::generator {
namespace {

std::string c_name(const std::string& type) { return "hindsight_" + snake_case(type); }

std::string upper_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string c_element_type(const FieldModel& field) {
  switch (field.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::key:
      return "uint16_t";
    case Kind::name:
    case Kind::text:
      return "const char*";
    case Kind::integer:
      return "uint64_t";
    case Kind::number:
      return "double";
    case Kind::enumeration:
    case Kind::record:
      break;
  }
  return c_name(field.type);
}

void write_c_struct(const RecordModel& model, std::ostream& out) {
  write_doc(model.doc, "//", out);
  out << "typedef struct " << c_name(model.name) << " {\n";
  for (const FieldModel& field : model.fields) {
    write_doc(field.doc, "  //", out);
    if (field.optional) out << "  bool has_" << field.name << ";\n";
    out << "  " << c_element_type(field) << (field.list ? " const* " : " ") << field.name
        << (field.attributes.contains("needed") ? ";  // Required.\n" : ";\n");
    if (field.list) out << "  size_t " << field.name << "_count;\n";
  }
  out << "} " << c_name(model.name) << ";\n\n";
}

void write_c_reading(const RecordModel& model, const char* scope, std::ostream& out) {
  out << "template <class Reader>\nvoid read_c(Reader& reader, const " << c_name(model.name) << "& from, "
      << scope << model.name << "& to, std::size_t fields = SIZE_MAX) {\n";
  for (std::size_t index = 0; index < model.fields.size(); ++index) {
    const FieldModel& field = model.fields[index];
    const std::string from = "from." + field.name;
    out << "  if (fields > " << index << (field.optional ? " && from.has_" + field.name : "")
        << ") reader.read(to." << field.name << (field.optional ? ".emplace(), " : ", ") << from
        << (field.list ? ", " + from + "_count);\n" : ");\n");
  }
  out << "}\n\n";
}

}  // namespace

void write_c_event_types(const SchemaModel& schema, std::ostream& out) {
  out << "// Generated from events.fbs. Do not edit. Include <hindsight/hindsight.h>, not this.\n#pragma "
         "once\n\n";
  for (const EnumModel& model : schema.enums) {
    write_doc(model.doc, "//", out);
    out << "typedef uint8_t " << c_name(model.name) << ";\nenum {";
    for (const std::string& value : model.values)
      out << ' ' << upper_case(c_name(model.name) + '_' + value) << ',';
    out << " };\n\n";
  }
  for (const RecordModel& model : schema.structs) write_c_struct(model, out);
  for (std::size_t type = 0; type < schema.events.size(); ++type) {
    const RecordModel& model = schema.events[type];
    write_c_struct(model, out);
    out << "static inline bool hindsight_write_" << snake_case(model.name)
        << "(hindsight_source* source, const " << c_name(model.name)
        << "* event) {\n  return hindsight_write(source, " << type + 1 << ", event, " << model.fields.size()
        << ");\n}\n\n";
  }
}

void write_c_event_reader(const SchemaModel& schema, std::ostream& out) {
  out << "// Generated from events.fbs. Do not edit.\n#pragma once\n\n#include <hindsight/hindsight.h>\n\n"
      << "#include <hindsight/events.hpp>\n\nnamespace hindsight {\n\n";
  for (const RecordModel& model : schema.structs) write_c_reading(model, "", out);
  for (const RecordModel& model : schema.events) write_c_reading(model, "event::", out);
  out << "// False if there is no such type.\ntemplate <class Reader>\n"
      << "bool read_c_event(Reader& reader, std::uint32_t type, const void* from, std::size_t fields, "
         "EventBody& to) {\n"
      << "  switch (type) {\n";
  for (std::size_t type = 0; type < schema.events.size(); ++type) {
    out << "    case " << type + 1 << ":\n      read_c(reader, *static_cast<const "
        << c_name(schema.events[type].name) << "*>(from), to.emplace<" << type
        << ">(), fields);\n      return true;\n";
  }
  out << "    default:\n      return false;\n  }\n}\n\n}  // namespace hindsight\n";
}

}  // namespace hindsight::generator
