#include <algorithm>
#include <array>
#include <type_traits>

#include "base/json/json_value.hpp"
#include "base/json/json_writer.hpp"
#include "replay/export/csv_cell.hpp"
#include "replay/export/export_run.hpp"
#include "schemas/events/event_fields.hpp"

namespace hindsight::replay {

namespace {

void write_list_item(JsonWriter& out, Name name) { out.value(name.text()); }
void write_list_item(JsonWriter& out, const Label& label) {
  out.field(label.name.text(), label.value.text());
}
void write_list_item(JsonWriter& out, const AttributeValue& pair) {
  out.field(pair.attribute.text(), pair.value);
}
void write_list_item(JsonWriter& out, const Modifier& modifier) {
  out.begin_object().field("attribute", modifier.attribute.text()).field("op", to_string(modifier.op));
  out.field("value", modifier.value).end_object();
}

// A list is JSON. An absent field is an empty cell.
template <class Member>
std::string cell_of(const Field& field, const Member& member, bool present) {
  if constexpr (kIsOptional<Member>) {
    return member ? cell_of(field, *member, true) : std::string();
  } else if constexpr (kIsList<Member>) {
    if (member.empty() && !present) return {};
    std::string json;
    JsonWriter out(json);
    field.object ? out.begin_object() : out.begin_array();
    for (const auto& item : member) write_list_item(out, item);
    field.object ? out.end_object() : out.end_array();
    return text_cell(json);
  } else if constexpr (std::is_same_v<Member, Name>) {
    return text_cell(member.text());
  } else if constexpr (std::is_same_v<Member, std::string_view>) {
    return text_cell(member);
  } else if constexpr (std::is_enum_v<Member>) {
    return std::string(to_string(member));
  } else {
    return present || member != Member{} ? plain_cell(member) : std::string();
  }
}

std::string extra_cell(const Event& event) {
  if (event.extra.empty()) return {};
  std::string json;
  JsonWriter out(json);
  out.begin_object();
  for (const Extra& extra : event.extra) {
    const std::string prefix = extra.modifier != 0 ? "modifiers." + std::to_string(extra.modifier) + "." : "";
    write_json_or_text(extra.json, out.key(prefix + std::string(extra.name.text())));
  }
  out.end_object();
  return text_cell(json);
}

class CsvLayout {
 public:
  // The first release's columns keep their places, and later ones follow `extra`.
  CsvLayout() {
    for_each_type_field([&](std::size_t type, const Field& field) {
      if (!field.added && !kEventClasses[type].added) column_named(field.name);
    });
    extra_column_ = column_named("extra");
    // The schema does not tell in which order fields were added, so these are named to keep their places too.
    for (const char* name :
         {"traits", "what", "ahead", "rulebook", "timeline", "tick", "input", "before", "after", "state"})
      column_named(name);
    for_each_type_field([&](std::size_t type, const Field& field) {
      columns_of_type_[type].push_back(column_named(field.name));
    });
  }

  void append_header(std::string& out) const { append_cells(out, columns_); }

  void append_row(std::string& out, std::string_view match, Name source, const Event& event) {
    cells_ = {text_cell(match),        text_cell(source.text()), plain_cell(event.seq),
              plain_cell(event.frame), plain_cell(event.time),   text_cell(type_name(event.body))};
    cells_.resize(columns_.size());
    auto column = columns_of_type_[event.body.index()].begin();
    for_each_field(event.body, [&](const Field& field, const auto& member) {
      cells_[*column++] = cell_of(field, member, field.needed);
    });
    cells_[extra_column_] = extra_cell(event);
    append_cells(out, cells_);
  }

 private:
  template <class Visit>
  static void for_each_type_field(Visit visit) {
    for (std::size_t type = 0; type < kEventTypes; ++type) {
      for_each_field(blank_event(type), [&](const Field& field, const auto&) { visit(type, field); });
    }
  }

  // Adds it if it is new.
  std::size_t column_named(std::string_view name) {
    const std::size_t place = std::ranges::find(columns_, name) - columns_.begin();
    if (place == columns_.size()) columns_.push_back(name);
    return place;
  }

  std::vector<std::string_view> columns_ = {"match", "source", "seq",     "frame", "time",
                                            "type",  "actor",  "ability", "key"};
  std::array<std::vector<std::size_t>, kEventTypes> columns_of_type_;
  std::size_t extra_column_ = 0;
  std::vector<std::string> cells_;
};

}  // namespace

void export_csv(const MatchSet& matches, const ExportFilter& filter, const ExportSink& sink) {
  ExportRun run(matches, filter, sink);
  CsvLayout layout;
  layout.append_header(run.out());
  run.for_each_event([&](const Match& match, Name source, const Event& event) {
    layout.append_row(run.out(), match.name(), source, event);
  });
  run.finish();
}

}  // namespace hindsight::replay
