#pragma once

#include <deque>
#include <string>
#include <tuple>
#include <vector>

#include <hindsight/events.hpp>

#include "schemas/events/field.hpp"
#include "schemas/trace/trace_values.hpp"

namespace hindsight {

class TraceFieldReader;

// How to read one field of a record from a trace, and where in the record it goes.
struct TraceField {
  Field field;
  std::size_t member_offset = 0;
  void (*read)(TraceFieldReader&, const Field&, trace_values::Value&, std::byte* member) = nullptr;
};

// Fills in events from JSON objects, driven by the schema, and owns their lists and text until reset().
class TraceFieldReader {
 public:
  // One record while its object is being read.
  struct Target {
    std::span<const TraceField> fields;
    std::byte* record = nullptr;
    std::uint16_t modifier = 0;
    std::uint32_t seen = 0;  // A bit for each field.
    std::size_t expected = 0;
  };

  explicit TraceFieldReader(Names& names) : names_(&names) {}

  void reset();
  static Target target_of(EventBody& body);
  // Reads a field of the record, or keeps it as an unknown one. `name` is as the trace spells it.
  void read(Target& target, std::string_view name, trace_values::Value& value);
  // Throws if a field that the record needs never came.
  static void finish(const Target& target);

  std::span<const Extra> extra() const { return extra_; }

 private:
  template <class Item>
  using ListPool = std::array<std::vector<Item>, 4>;

  template <class Record>
  static std::vector<TraceField> describe(const Record& record);
  template <class Member>
  Member read_value(const Field& field, trace_values::Value& value);
  template <class Item>
  std::span<const Item> read_list(const Field& field, trace_values::Value& value);
  template <class Member>
  static void read_into(TraceFieldReader& reader, const Field& field, trace_values::Value& value,
                        std::byte* member);
  Modifier read_modifier(trace_values::Value& value, std::size_t number);
  Name intern_key(std::string_view name);
  std::string_view keep_json(trace_values::Value& value);

  Names* names_;
  std::tuple<ListPool<Name>, ListPool<Modifier>, ListPool<AttributeValue>, ListPool<Label>> lists_;
  std::size_t lists_used_ = 0;
  std::deque<std::string> texts_;
  std::size_t texts_used_ = 0;
  std::vector<Extra> extra_;
};

}  // namespace hindsight
