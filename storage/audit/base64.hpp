#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hindsight::storage {

std::string to_base64(std::string_view bytes);
// Takes only what to_base64() would write.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace hindsight::storage
