#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/error/error.hpp"
#include "services/viewer/catalog.hpp"

// What the page may ask the server for. The two ship as one, so none of this is a public interface.
namespace hindsight::viewer {

using Query = std::multimap<std::string, std::string, std::less<>>;

// The request is at fault.
class Refusal : public Error {
 public:
  Refusal(int code, const std::string& message) : Error(message), status(code) {}

  int status;  // HTTP's.
};

// The JSON of /page/ROUTE. Throws Refusal, or Error if the match cannot be read.
std::string answer(Catalog& catalog, std::string_view route, const Query& query);

}  // namespace hindsight::viewer
