#include "schemas/trace/trace_fields.hpp"

#include <limits>

#include "base/error/error.hpp"
#include "base/json/json_value.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight {
namespace {

// Fields mostly come in the schema's order, so the search starts after the last one found.
const TraceField* find_field(const TraceFieldReader::Target& target, std::string_view name) {
  for (const TraceField& candidate : target.fields.subspan(target.expected)) {
    if (candidate.field.name == name) return &candidate;
  }
  for (const TraceField& candidate : target.fields.first(target.expected)) {
    if (candidate.field.name == name) return &candidate;
  }
  return nullptr;
}

void expect_container(trace_values::Value& value, bool object) {
  using Type = simdjson::ondemand::json_type;
  if (value.type() != (object ? Type::object : Type::array))
    throw Error(object ? "must be an object" : "must be a list");
}

}  // namespace

void TraceFieldReader::reset() {
  lists_used_ = texts_used_ = 0;
  extra_.clear();
}

Name TraceFieldReader::intern_key(std::string_view name) {
  if (name.size() > limits::kMaxNameBytes)
    throw Error("has a name longer than {} bytes", limits::kMaxNameBytes);
  return names_->intern(name);
}

std::string_view TraceFieldReader::keep_json(trace_values::Value& value) {
  if (texts_used_ == texts_.size()) texts_.emplace_back();
  std::string& json = texts_[texts_used_++];
  json.clear();
  JsonWriter writer(json);
  copy_json(value, writer);
  return json;
}

template <class Item>
std::span<const Item> TraceFieldReader::read_list(const Field& field, trace_values::Value& value) {
  std::vector<Item>& list = std::get<ListPool<Item>>(lists_).at(lists_used_++);
  list.clear();
  expect_container(value, field.object);
  if constexpr (std::is_same_v<Item, Label> || std::is_same_v<Item, AttributeValue>) {
    for (simdjson::ondemand::field pair : value.get_object()) {
      const Name name = intern_key(pair.unescaped_key());
      if (trace_values::is_null(pair.value())) continue;
      list.push_back({name, read_value<decltype(Item::value)>(field, pair.value())});
    }
  } else {
    for (trace_values::Value item : value.get_array()) {
      if (trace_values::is_null(item)) continue;
      if constexpr (std::is_same_v<Item, Modifier>) {
        list.push_back(read_modifier(item, list.size() + 1));
      } else {
        list.push_back(read_value<Item>(field, item));
      }
    }
  }
  return list;
}

template <class Member>
Member TraceFieldReader::read_value(const Field& field, trace_values::Value& value) {
  if constexpr (kIsOptional<Member>) {
    return read_value<typename Member::value_type>(field, value);
  } else if constexpr (kIsList<Member>) {
    return read_list<typename Member::value_type>(field, value);
  } else if constexpr (std::is_same_v<Member, Name>) {
    const std::string_view name = trace_values::name(value);
    return field.keyword ? names_->intern(as_keyword(name)) : names_->intern(name);
  } else if constexpr (std::is_same_v<Member, std::string_view>) {
    return field.json ? keep_json(value) : trace_values::text(value);
  } else if constexpr (std::is_same_v<Member, bool>) {
    return trace_values::boolean(value);
  } else if constexpr (std::is_same_v<Member, double>) {
    return trace_values::number(value);
  } else if constexpr (std::is_enum_v<Member>) {
    static constexpr auto kChoices = value_names(Member{});
    return static_cast<Member>(trace_values::choice(value, kChoices));
  } else {
    constexpr bool kIsKey = std::is_same_v<Member, std::uint16_t>;
    return static_cast<Member>(
        trace_values::integer(value, kIsKey ? limits::kMaxKey : std::numeric_limits<Member>::max()));
  }
}

template <class Record>
std::vector<TraceField> TraceFieldReader::describe(const Record& record) {
  std::vector<TraceField> fields;
  for_each_field(record, [&]<class Member>(const Field& field, const Member& member) {
    const auto offset =
        reinterpret_cast<const std::byte*>(&member) - reinterpret_cast<const std::byte*>(&record);
    fields.push_back({field, static_cast<std::size_t>(offset), &read_into<Member>});
  });
  return fields;
}

template <class Member>
void TraceFieldReader::read_into(TraceFieldReader& reader, const Field& field, trace_values::Value& value,
                                 std::byte* member) {
  *reinterpret_cast<Member*>(member) = reader.read_value<Member>(field, value);
}

Modifier TraceFieldReader::read_modifier(trace_values::Value& value, std::size_t number) {
  static const std::vector<TraceField> kFields = describe(Modifier{});
  Modifier modifier;
  Target target{kFields, reinterpret_cast<std::byte*>(&modifier), static_cast<std::uint16_t>(number)};
  try {
    expect_container(value, true);
    for (simdjson::ondemand::field field : value.get_object()) {
      const std::string_view name = field.unescaped_key();
      read(target, name, field.value());
    }
    finish(target);
  } catch (const Error& error) {
    throw Error("has a bad item {}: {}", number, error.what());
  }
  return modifier;
}

TraceFieldReader::Target TraceFieldReader::target_of(EventBody& body) {
  static const auto kFieldsByType = [] {
    std::array<std::vector<TraceField>, kEventTypes> types;
    // Every field of an unknown type is unknown.
    for (std::size_t type = 1; type < kEventTypes; ++type) types[type] = describe(blank_event(type));
    return types;
  }();
  return {kFieldsByType[body.index()], reinterpret_cast<std::byte*>(&body)};
}

void TraceFieldReader::read(Target& target, std::string_view name, trace_values::Value& value) {
  const TraceField* known = find_field(target, name);
  if (known == nullptr) known = find_field(target, as_keyword(name));
  try {
    if (known == nullptr) {
      extra_.push_back({intern_key(name), keep_json(value), target.modifier});
      return;
    }
    // Where a JSON value must be given, null is one.
    if (trace_values::is_null(value) && !(known->field.json && known->field.needed)) return;
    const auto index = static_cast<std::size_t>(known - target.fields.data());
    if ((target.seen >> index & 1U) != 0) throw Error("is given twice");
    target.seen |= 1U << index;
    target.expected = index + 1;
    known->read(*this, known->field, value, target.record + known->member_offset);
  } catch (const Error& error) {
    throw Error("field {} {}", in_quotes(name), error.what());
  } catch (const simdjson::simdjson_error& error) {
    trace_values::refuse_syntax(name, error);
  }
}

void TraceFieldReader::finish(const Target& target) {
  for (std::size_t index = 0; index < target.fields.size(); ++index) {
    const Field& field = target.fields[index].field;
    if (field.needed && (target.seen >> index & 1U) == 0) throw Error("field \"{}\" is missing", field.name);
  }
}

}  // namespace hindsight
