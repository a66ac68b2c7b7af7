#pragma once

#include <simdjson.h>

#include <functional>
#include <string_view>

#include "base/json/json_writer.hpp"

namespace hindsight {

inline constexpr std::size_t kMaxJsonDepth = 64;

// A value that has no quotes or brackets, as it is spelt. Throws simdjson_error unless that is valid JSON.
std::string_view bare_json_token(simdjson::ondemand::value& value);

// Copies any JSON value compactly, with its numbers spelt as they came: they may not fit a double. Throws
// simdjson_error if it is not valid, and Error if it nests too deeply.
void copy_json(simdjson::ondemand::value value, JsonWriter& out, std::size_t depth = 0);

// Calls `read` with the one value that `json` holds. Returns false if it holds anything else, or if `read`
// throws. `read` must go through the whole value, which is what checks it, and must not call this again.
bool read_json(std::string_view json, const std::function<void(simdjson::ondemand::value)>& read);

// Writes `json` as the value that it is or, if it is not valid, as a string, so that nothing is lost.
void write_json_or_text(std::string_view json, JsonWriter& out);

}  // namespace hindsight
