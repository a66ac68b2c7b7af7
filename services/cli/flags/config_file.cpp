#include "services/cli/flags/config_file.hpp"

#include <CLI/CLI.hpp>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"

namespace hindsight::cli {
namespace {

void add_values(const toml::node& node, std::vector<std::string>& values) {
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) add_values(item, values);
  } else if (node.is_string()) {
    values.push_back(node.ref<std::string>());
  } else if (node.is_integer()) {
    values.push_back(std::to_string(node.ref<std::int64_t>()));
  } else if (node.is_floating_point()) {
    values.push_back(fmt::format("{}", node.ref<double>()));
  } else {
    std::ostringstream text;
    text << toml::node_view(node);
    values.push_back(text.str());
  }
}

// A table's settings get dotted names, which no flag has, unless the table is [default].
void add_settings(const toml::table& table, const std::string& prefix, std::vector<ConfigSetting>& settings) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const toml::table* inner = node.as_table()) {
      add_settings(*inner, as_keyword(name) == "default" ? "" : name + ".", settings);
    } else {
      add_values(node, settings.emplace_back(ConfigSetting{name, {}}).values);
    }
  }
}

// The loose form reads `log = "m#1"` as `"m`, and keeps a no-break space or a word processor's quotes.
bool was_misread(std::string_view value) {
  constexpr std::array<std::string_view, 5> kMarks{"\"", "\u00A0", "\u201C", "\u201D", "\u2018"};
  const auto is_at_edge = [value](std::string_view mark) {
    return value.starts_with(mark) || value.ends_with(mark);
  };
  return std::ranges::any_of(kMarks, is_at_edge) || value.starts_with('\'') ||
         value.find('\r') != std::string_view::npos;
}

}  // namespace

std::vector<ConfigSetting> read_config_file(const std::string& path) {
  const std::string text(without_utf8_mark(read_small_file(path, std::size_t{1} << 20U)));
  std::vector<ConfigSetting> settings;
  try {
    add_settings(toml::parse(text), "", settings);
  } catch (const toml::parse_error& error) {
    // Files such as `max-age = 30d` are not TOML, and the first release took them.
    std::istringstream lines(text);
    for (const CLI::ConfigItem& item : CLI::ConfigTOML().from_config(lines)) {
      if (std::ranges::any_of(item.inputs, was_misread)) {
        throw Error("{}:{}:{}: this is not TOML: {}", path, error.source().begin.line,
                    error.source().begin.column, error.description());
      }
      settings.push_back({item.fullname(), item.inputs});
    }
  }
  return settings;
}

}  // namespace hindsight::cli
