#include "services/viewer/page.hpp"

namespace hindsight::viewer {

std::string page_html(std::string_view data) {
  constexpr std::string_view kSlot = "<!--data-->";
  static constexpr unsigned char kBytes[] = {
#include "viewer/page.inc"
  };
  std::string html(reinterpret_cast<const char*>(kBytes), sizeof kBytes);
  return html.replace(html.find(kSlot), kSlot.size(), data);
}

}  // namespace hindsight::viewer
