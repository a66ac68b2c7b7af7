#include "schemas/generator/python_module.hpp"

#include <algorithm>
#include <array>

#include "schemas/events/limits.hpp"

namespace hindsight::generator {
namespace {

struct PythonKind {
  const char* name;
  const char* type;  // Null if the field names its own.
  const char* absent;
};

// In the order of Kind.
constexpr std::array<PythonKind, 8> kPythonKinds{{{"boolean", "bool", "False"},
                                                  {"key", "int", "0"},
                                                  {"name", "str", "\"\""},
                                                  {"integer", "int", "0"},
                                                  {"number", "float", "0.0"},
                                                  {"text", "str", "\"\""},
                                                  {"enumeration", nullptr, nullptr},
                                                  {"record", nullptr, nullptr}}};

const PythonKind& python_kind(const FieldModel& field) {
  return kPythonKinds.at(static_cast<std::size_t>(field.kind));
}

std::string python_type(const SchemaModel& schema, const FieldModel& field) {
  if (field.attributes.contains("object")) {
    const RecordModel& pair = *std::ranges::find(schema.structs, field.type, &RecordModel::name);
    return "Mapping[str, " + python_type(schema, pair.fields.back()) + "]";
  }
  const std::string element = python_kind(field).type != nullptr ? python_kind(field).type : field.type;
  return (field.list ? "Sequence[" + element + "]" : element) + (field.optional ? " | None" : "");
}

std::string python_default(const FieldModel& field) {
  if (field.attributes.contains("needed")) return {};
  if (field.attributes.contains("object")) return "default_factory=dict, ";
  if (field.optional) return "default=None, ";
  if (field.list) return "default=(), ";
  return python_kind(field).absent != nullptr ? "default=" + std::string(python_kind(field).absent) + ", "
                                              : "";
}

void write_dataclass(const SchemaModel& schema, const RecordModel& model, std::ostream& out) {
  out << "\n\n@dataclass(frozen=True, kw_only=True)\nclass " << model.name << ":\n";
  if (!model.doc.empty()) {
    out << R"(    """)";
    for (const std::string& line : model.doc) out << line.substr(&line == &model.doc.front() ? 1 : 0);
    out << "\"\"\"\n\n";
  }
  for (const FieldModel& field : model.fields) {
    write_doc(field.doc, "    #", out);
    out << "    " << field.name << ": " << python_type(schema, field) << " = field(" << python_default(field)
        << R"(metadata={"kind": ")" << python_kind(field).name << '"';
    if (!field.type.empty()) out << R"(, "type": )" << field.type;
    if (field.list) out << R"(, "list": True)";
    if (field.optional) out << R"(, "optional": True)";
    for (const char* flag : {"needed", "object", "timestamp", "json"}) {
      if (field.attributes.contains(flag)) out << ", \"" << flag << "\": True";
    }
    out << "})\n";
  }
}

}  // namespace

void write_python_events(const SchemaModel& schema, std::ostream& out) {
  out << "\"\"\"The events. Generated from events.fbs: do not edit.\"\"\"\n\n"
      << "from dataclasses import dataclass, field\nfrom typing import Literal, Mapping, Sequence, Union\n\n";
  for (const EnumModel& model : schema.enums) {
    write_doc(model.doc, "#", out);
    out << model.name << " = Literal[";
    for (const std::string& value : model.values)
      out << '"' << value << (&value == &model.values.back() ? "\"]\n" : "\", ");
  }
  for (const RecordModel& model : schema.structs) write_dataclass(schema, model, out);
  for (const RecordModel& model : schema.events) write_dataclass(schema, model, out);
  out << "\n\n# Later releases may add members at the end.\nBody = Union[\n";
  for (const RecordModel& model : schema.events) out << "    " << model.name << ",\n";
  out << "]\n";
}

void write_python_limits(const SchemaModel& /*schema*/, std::ostream& out) {
  out << "\"\"\"What an event and a batch may hold. Generated from limits.hpp: do not edit.\"\"\"\n\n"
      << "MAX_KEY = " << limits::kMaxKey << '\n'
      << "MAX_NAME_BYTES = " << limits::kMaxNameBytes << '\n'
      << "MAX_LIST_ITEMS = " << limits::kMaxListItems << '\n'
      << "MAX_EVENT_BYTES = " << limits::kMaxEventBytes << '\n'
      << "SEAL_BATCH_BYTES = " << limits::kSealBatchBytes << '\n';
}

}  // namespace hindsight::generator
