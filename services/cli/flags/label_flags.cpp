#include "services/cli/flags/label_flags.hpp"

#include <map>
#include <optional>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::cli {
namespace {

// A name and a value, parted at the first equals sign. None if there is no such sign.
std::optional<std::pair<std::string_view, std::string_view>> split_label(std::string_view label) {
  const std::size_t equals = label.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  return std::pair(label.substr(0, equals), label.substr(equals + 1));
}

}  // namespace

void AddLabelFlag::add_to(Command& command) {
  command.option("--add-label", &given, "NAME=VALUE",
                 "Give every source this label, in place of its own of that name. May be repeated");
}

AddedLabels AddLabelFlag::labels() const {
  constexpr std::size_t kMostLabels = 64;
  if (given.size() > kMostLabels) throw Error("--add-label may be given at most {} times", kMostLabels);
  std::map<std::string, std::string> labels;
  for (const std::string_view label : given) {
    const auto parts = split_label(label);
    const std::string_view name = parts ? trimmed(parts->first) : "";
    const std::string_view value = parts ? trimmed(parts->second) : "";
    if (name.empty() || value.empty())
      throw Error("--add-label takes NAME=VALUE, with neither empty, not {}", in_quotes(label));
    if (!is_utf8(label) || std::max(name.size(), value.size()) > limits::kMaxNameBytes) {
      throw Error("--add-label takes a name and a value of UTF-8 text, each of at most {} bytes, not {}",
                  limits::kMaxNameBytes, in_quotes(label));
    }
    if (!labels.emplace(name, value).second) throw Error("--add-label gives {} twice", in_quotes(name));
  }
  return {labels.begin(), labels.end()};
}

std::vector<std::pair<std::string, std::string>> parse_label_flags(const std::vector<std::string>& given) {
  std::vector<std::pair<std::string, std::string>> labels;
  labels.reserve(given.size());
  for (const std::string& label : given) {
    const auto parts = split_label(label);
    if (!parts) throw Error("--label takes NAME=VALUE, not {}", in_quotes(label));
    labels.emplace_back(parts->first, parts->second);
  }
  return labels;
}

}  // namespace hindsight::cli
