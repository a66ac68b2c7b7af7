#include "schemas/generator/schema_model.hpp"

#include <flatbuffers/reflection_generated.h>

#include <algorithm>
#include <cctype>

namespace hindsight::generator {
namespace {

std::string unqualified(const flatbuffers::String* name) {
  const std::string text = name->str();
  return text.substr(text.rfind('.') + 1);
}

template <class Documented>
std::vector<std::string> doc_of(const Documented& item) {
  std::vector<std::string> lines;
  if (item.documentation() != nullptr) {
    for (const auto* line : *item.documentation()) lines.push_back(line->str());
  }
  return lines;
}

template <class Item>
std::set<std::string> attributes_of(const Item& item) {
  std::set<std::string> names;
  if (item.attributes() != nullptr) {
    for (const auto* attribute : *item.attributes()) names.insert(attribute->key()->str());
  }
  return names;
}

FieldModel read_field(const reflection::Schema& schema, const reflection::Field& field) {
  FieldModel model;
  model.name = field.name()->str();
  model.doc = doc_of(field);
  model.offset = field.offset();
  model.attributes = attributes_of(field);
  const reflection::Type& type = *field.type();
  model.list = type.base_type() == reflection::Vector;
  const reflection::BaseType base = model.list ? type.element() : type.base_type();
  model.optional =
      model.list ? model.attributes.contains("keep_empty") : field.optional() && base != reflection::String;
  if (base == reflection::Obj) {
    model.kind = Kind::record;
    model.type = unqualified(schema.objects()->Get(type.index())->name());
  } else if (type.index() >= 0) {
    model.kind = Kind::enumeration;
    model.type = unqualified(schema.enums()->Get(type.index())->name());
  } else if (base == reflection::UShort) {
    model.kind = model.attributes.contains("name") ? Kind::name : Kind::key;
  } else if (base == reflection::ULong) {
    model.kind = Kind::integer;
  } else if (base == reflection::Double) {
    model.kind = Kind::number;
  } else if (base == reflection::String) {
    model.kind = Kind::text;
  }
  return model;
}

RecordModel read_record(const reflection::Schema& schema, const reflection::Object& object) {
  RecordModel model{unqualified(object.name()),
                    doc_of(object),
                    {},
                    static_cast<std::size_t>(object.bytesize()),
                    static_cast<std::size_t>(object.minalign()),
                    attributes_of(object)};
  for (const auto* field : *object.fields()) model.fields.push_back(read_field(schema, *field));
  std::ranges::sort(model.fields, {}, &FieldModel::offset);
  return model;
}

}  // namespace

SchemaModel read_schema(const std::string& binary_schema) {
  const reflection::Schema& schema = *reflection::GetSchema(binary_schema.data());
  SchemaModel model;
  for (const auto* object : *schema.objects()) {
    if (object->is_struct()) model.structs.push_back(read_record(schema, *object));
  }
  for (const auto* enumeration : *schema.enums()) {
    EnumModel entry{unqualified(enumeration->name()), doc_of(*enumeration), {}};
    for (const auto* value : *enumeration->values()) {
      if (!enumeration->is_union()) {
        entry.values.push_back(value->name()->str());
      } else if (value->value() != 0) {
        model.events.push_back(read_record(schema, *schema.objects()->Get(value->union_type()->index())));
      }
    }
    if (!enumeration->is_union()) model.enums.push_back(entry);
  }
  return model;
}

std::string snake_case(const std::string& camel_case) {
  std::string result;
  for (const char letter : camel_case) {
    if (std::isupper(letter) != 0 && !result.empty()) result += '_';
    result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

void write_doc(const std::vector<std::string>& doc, const char* opening, std::ostream& out) {
  for (const std::string& line : doc) out << opening << line << '\n';
}

}  // namespace hindsight::generator
