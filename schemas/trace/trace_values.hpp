#pragma once

#include <simdjson.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "base/text/keyword.hpp"

// A trace's values, in every spelling that people save. Each function throws Error with the end of a sentence
// that starts with the field's name.
namespace hindsight::trace_values {

using Value = simdjson::ondemand::value;

inline bool is_null(Value& value) {
  const std::string_view token = value.raw_json_token();
  return token.starts_with('n') && trimmed(token) == "null";
}

// A string; a number or a boolean stands for its own spelling.
std::string_view text(Value& value);
// Text no longer than a name may be.
std::string_view name(Value& value);
double number(Value& value);
std::uint64_t integer(Value& value, std::uint64_t most);
bool boolean(Value& value);
// The index in `choices`.
std::size_t choice(Value& value, std::span<const std::string_view> choices);

// Throws the whole sentence, for a field whose value simdjson could not read.
[[noreturn]] void refuse_syntax(std::string_view field, const simdjson::simdjson_error& error);

}  // namespace hindsight::trace_values
