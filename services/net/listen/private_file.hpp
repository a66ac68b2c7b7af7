#pragma once

#include <string>
#include <utility>

#include "base/error/error.hpp"
#include "services/net/connect/curve.hpp"

namespace hindsight::net {

// The content of a file that holds a secret. Throws Error unless only its owner can read it.
inline std::string read_private_text(const std::string& path) {
  std::string problem;
  std::optional<std::string> text = curve::read_private_file(path, problem);
  if (!text) throw Error(problem);
  return std::move(*text);
}

}  // namespace hindsight::net
