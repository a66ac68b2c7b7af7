#include "schemas/trace/trace_writer.hpp"

#include <algorithm>
#include <vector>

#include "base/json/json_value.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight {
namespace {

class FieldWriter {
 public:
  FieldWriter(JsonWriter& out, std::span<const Extra> extra) : out_(&out), extra_(extra) {}

  template <class Member>
  void operator()(const Field& field, const Member& member) {
    if constexpr (kIsOptional<Member>) {
      if (member) write_field(field, *member);
    } else if constexpr (kIsList<Member>) {
      if (!member.empty()) write_field(field, member);
    } else {
      if (field.needed || member != Member{}) write_field(field, member);
    }
  }

  void write_extra(std::size_t modifier) {
    for (const Extra& field : extra_) {
      if (field.modifier == modifier) write_json_or_text(field.json, out_->key(field.name.text()));
    }
  }

 private:
  template <class Member>
  void write_field(const Field& field, const Member& member) {
    out_->key(field.name);
    if constexpr (kIsList<Member>) {
      field.object ? out_->begin_object() : out_->begin_array();
      for (std::size_t index = 0; index < member.size(); ++index) write_item(member[index], index + 1);
      field.object ? out_->end_object() : out_->end_array();
    } else if constexpr (std::is_same_v<Member, Name>) {
      out_->value(member.text());
    } else if constexpr (std::is_enum_v<Member>) {
      out_->value(to_string(member));
    } else if constexpr (std::is_same_v<Member, std::string_view>) {
      field.json ? write_json_or_text(member, *out_) : void(out_->value(member));
    } else {
      out_->value(member);
    }
  }

  void write_item(Name name, std::size_t /*number*/) { out_->value(name.text()); }
  void write_item(const Label& label, std::size_t /*number*/) {
    out_->field(label.name.text(), label.value.text());
  }
  void write_item(const AttributeValue& pair, std::size_t /*number*/) {
    out_->field(pair.attribute.text(), pair.value);
  }
  void write_item(const Modifier& modifier, std::size_t number) {
    out_->begin_object();
    for_each_field(modifier, *this);
    write_extra(number);
    out_->end_object();
  }

  JsonWriter* out_;
  std::span<const Extra> extra_;
};

// Writes the event with its unknown fields sorted, so that two events can be compared as text.
std::string comparable_line(Event event) {
  std::vector<Extra> extra(event.extra.begin(), event.extra.end());
  std::ranges::sort(extra, {}, [](const Extra& field) { return std::pair(field.name.text(), field.json); });
  event.extra = extra;
  std::string line;
  append_trace_line(line, {}, {}, event);
  return line;
}

}  // namespace

void write_event_fields(JsonWriter& out, const Event& event) {
  out.field("type", type_name(event.body));
  FieldWriter writer(out, event.extra);
  if (!std::holds_alternative<event::Unknown>(event.body)) for_each_field(event.body, writer);
  writer.write_extra(0);
}

void append_trace_line(std::string& out, std::string_view match, std::string_view source,
                       const Event& event) {
  JsonWriter json(out);
  json.begin_object().field("match", match).field("source", source);
  json.field("seq", event.seq).field("frame", event.frame).field("time", event.time);
  write_event_fields(json, event);
  json.end_object();
  out += '\n';
}

bool same_event(const Event& left, const Event& right) {
  return comparable_line(left) == comparable_line(right);
}

}  // namespace hindsight
