#pragma once

#include <string>
#include <string_view>

namespace hindsight::viewer {

// The whole page, with its script and styles. `data` is markup that goes in before the script.
std::string page_html(std::string_view data = {});

}  // namespace hindsight::viewer
