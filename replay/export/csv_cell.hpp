#pragma once

#include <string>
#include <string_view>

#include "base/json/json_writer.hpp"

// The cells and rows of RFC 4180.
namespace hindsight::replay {

// Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string text_cell(std::string_view text);

// A number or a boolean, as JSON writes it.
template <class Value>
std::string plain_cell(const Value& value) {
  std::string text;
  JsonWriter(text).value(value);
  return text;
}

// There must be at least one cell.
template <class Cells>
void append_cells(std::string& out, const Cells& cells) {
  for (const auto& cell : cells) out.append(cell) += ',';
  out.back() = '\r';
  out += '\n';
}

}  // namespace hindsight::replay
