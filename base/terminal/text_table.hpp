#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hindsight {

// Rows of text in aligned columns. Cells are made safe for a terminal as they are added.
class TextTable {
 public:
  // One letter for each column: 'l' or 'r', for the side that it is aligned to.
  explicit TextTable(std::string_view alignment) : alignment_(alignment), widths_(alignment.size()) {}

  void add(std::vector<std::string> cells);
  bool empty() const { return rows_.empty(); }
  // One row, with no newline.
  std::string row(std::size_t place) const;
  std::string text(std::string_view indent) const;

 private:
  std::string alignment_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

// "1,234".
std::string grouped(std::uint64_t count);
// "1 error", "1,234 errors". The plural adds "s" unless it is given.
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});
// Breaks `text` into lines of about 100 columns, each after `indent` and ending in a newline.
std::string wrapped(std::string_view text, std::string_view indent);

}  // namespace hindsight
