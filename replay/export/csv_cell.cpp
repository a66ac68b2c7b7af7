#include "replay/export/csv_cell.hpp"

namespace hindsight::replay {

std::string text_cell(std::string_view text) {
  constexpr std::string_view kFormulaStarts = "=+-@\t\r\n";
  // Spreadsheets skip leading space before they look for a formula.
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula =
      first != std::string_view::npos && kFormulaStarts.find(text[first]) != std::string_view::npos;
  // Some locales split on a semicolon or a tab, which would start a new cell.
  const bool needs_quotes = text.find_first_of("\",;\t\r\n") != std::string_view::npos;
  std::string cell = needs_quotes ? "\"" : "";
  if (is_formula) cell += '\'';
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  return needs_quotes ? cell + '"' : cell;
}

}  // namespace hindsight::replay
