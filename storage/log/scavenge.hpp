#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/log/database.hpp"

namespace hindsight::storage {

using OnKeyValue = std::function<void(Table table, std::string_view key, std::string_view value)>;

// Reads a damaged log's files one by one, trusting nothing that says how they fit together and changing none
// of them. It hands over every key and value whose checksum holds, in no order and perhaps twice, and returns
// a line for each file of which some part could not be read.
std::vector<std::string> scavenge(const std::filesystem::path& directory, const OnKeyValue& on_key_value);

}  // namespace hindsight::storage
