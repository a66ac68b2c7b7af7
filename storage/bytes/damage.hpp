#pragma once

#include <filesystem>
#include <string_view>

#include "base/error/error.hpp"

namespace hindsight::storage {

// The log is not as it was written, as opposed to being absent, busy or out of space.
class Damage : public Error {
 public:
  using Error::Error;
};

[[noreturn]] inline void refuse_damaged_log(const std::filesystem::path& log, std::string_view how) {
  throw Damage("the log {} is damaged: {}; hindsight salvage copies what is left", log.string(), how);
}

}  // namespace hindsight::storage
