#include "replay/input/files/json_record.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"

namespace hindsight::replay {

struct JsonRecord::Parser {
  simdjson::dom::parser dom;
};

JsonRecord::JsonRecord() : parser_(std::make_unique<Parser>()) {}
JsonRecord::~JsonRecord() = default;

bool JsonRecord::parse(std::string_view text) {
  members_.clear();
  if (!text.starts_with('{') || !text.ends_with('}')) return false;
  // A collector may pass on whatever bytes the game printed.
  const std::string json = is_utf8(text) ? std::string(text) : repair_utf8(text);
  simdjson::dom::object object;
  if (parser_->dom.parse(json).get(object) != simdjson::SUCCESS) return false;
  for (const auto [name, value] : object) {
    if (value.is_string()) members_.push_back({as_keyword(name), std::string(std::string_view(value))});
    if (value.is_number()) members_.push_back({as_keyword(name), fmt::format("{:f}", double(value))});
  }
  return true;
}

std::optional<std::string_view> JsonRecord::find(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &Member::name);
  return found != members_.end() ? std::optional<std::string_view>(found->text) : std::nullopt;
}

std::optional<std::size_t> object_length(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++at;
      if (letter == '\n') return at;  // No string spans lines, so the parser can name the fault.
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if ((letter == '}' || letter == ']') && --depth == 0) {
      return at + 1;
    }
  }
  return std::nullopt;
}

bool ignores_line_ends(std::string_view start) {
  return start.starts_with('[') || start.starts_with("{\n") || start.starts_with("{\r");
}

}  // namespace hindsight::replay
