#pragma once

#include <string>
#include <string_view>

namespace hindsight {

// Users' text as it may go to a terminal: control characters, direction overrides and invalid bytes are spelt
// out as escapes, so that it can neither move the cursor nor pose as another line.
std::string printable(std::string_view text);

// printable(text) in quotes, cut short if it is long: a value in an error message.
std::string in_quotes(std::string_view text);

}  // namespace hindsight
