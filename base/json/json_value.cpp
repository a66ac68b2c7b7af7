#include "base/json/json_value.hpp"

#include "base/error/error.hpp"
#include "base/text/keyword.hpp"

namespace hindsight {
namespace {

// simdjson refuses a number that is too large for it, which JSON allows. So it is shown the same number with
// no more than two digits in a row.
bool is_json_number(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  std::string shortened;
  int digits_in_row = 0;
  for (const char letter : text) {
    digits_in_row = letter >= '0' && letter <= '9' ? digits_in_row + 1 : 0;
    if (digits_in_row <= 2) shortened += letter;
  }
  return parser.parse(shortened).is_number();
}

}  // namespace

std::string_view bare_json_token(simdjson::ondemand::value& value) {
  const std::string_view token = trimmed(value.raw_json_token());
  if (token != "true" && token != "false" && token != "null" && !is_json_number(token))
    throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
  return token;
}

void copy_json(simdjson::ondemand::value value, JsonWriter& out, std::size_t depth) {
  using Type = simdjson::ondemand::json_type;
  if (depth >= kMaxJsonDepth) throw Error("nests deeper than {} levels", kMaxJsonDepth);
  const Type type = value.type();
  if (type == Type::object) {
    out.begin_object();
    for (simdjson::ondemand::field field : value.get_object()) {
      out.key(field.unescaped_key());
      copy_json(field.value(), out, depth + 1);
    }
    out.end_object();
  } else if (type == Type::array) {
    out.begin_array();
    for (simdjson::ondemand::value item : value.get_array()) copy_json(item, out, depth + 1);
    out.end_array();
  } else if (type == Type::string) {
    out.value(std::string_view(value.get_string()));
  } else {
    out.raw(bare_json_token(value));
  }
}

bool read_json(std::string_view json, const std::function<void(simdjson::ondemand::value)>& read) try {
  thread_local simdjson::ondemand::parser parser;
  thread_local std::string wrapped;
  // Inside an array, a lone scalar is a value like any other.
  wrapped.assign("[").append(json).append("]");
  wrapped.reserve(wrapped.size() + simdjson::SIMDJSON_PADDING);
  simdjson::ondemand::document document = parser.iterate(wrapped.data(), wrapped.size(), wrapped.capacity());
  std::size_t values = 0;
  for (simdjson::ondemand::value item : document.get_array()) {
    if (++values == 1) read(item);
  }
  const bool at_end = document.current_location().error() != simdjson::SUCCESS;
  return values == 1 && at_end;
} catch (const simdjson::simdjson_error&) {
  return false;
} catch (const Error&) {
  return false;
}

void write_json_or_text(std::string_view json, JsonWriter& out) {
  std::string copy;
  JsonWriter writer(copy);
  if (read_json(json, [&](simdjson::ondemand::value value) { copy_json(value, writer); })) {
    out.raw(copy);
  } else {
    out.value(json);
  }
}

}  // namespace hindsight
