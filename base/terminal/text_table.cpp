#include "base/terminal/text_table.hpp"

#include <algorithm>

#include "base/terminal/printable.hpp"

namespace hindsight {

namespace {

// A column grows no wider than this, so that one long cell does not stretch every other row.
constexpr std::size_t kWidestColumn = 72;

std::size_t characters_in(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void TextTable::add(std::vector<std::string> cells) {
  cells.resize(widths_.size());
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    const bool runs_on = i + 1 == cells.size() && alignment_[i] == 'l';
    const std::size_t width = characters_in(cells[i]);
    if (!runs_on && width <= kWidestColumn) widths_[i] = std::max(widths_[i], width);
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::row(std::size_t place) const {
  const std::vector<std::string>& cells = rows_[place];
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(widths_[i] - std::min(widths_[i], characters_in(cells[i])), ' ');
    if (widths_[i] != 0 || !cells[i].empty()) {
      line += (alignment_[i] == 'l' ? cells[i] + padding : padding + cells[i]) + "  ";
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

std::string TextTable::text(std::string_view indent) const {
  std::string text;
  for (std::size_t i = 0; i < rows_.size(); ++i) text.append(indent).append(row(i)) += '\n';
  return text;
}

std::string grouped(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  const std::string text = grouped(count) + " ";
  if (count == 1) return text + std::string(one);
  return text + (many.empty() ? std::string(one) + "s" : std::string(many));
}

std::string wrapped(std::string_view text, std::string_view indent) {
  const std::size_t width = 100 - indent.size();
  std::string lines;
  while (!text.empty()) {
    std::size_t end = text.size() <= width ? text.size() : text.rfind(' ', width);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    lines.append(indent).append(text.substr(0, end)) += '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace hindsight
