#pragma once

#include "schemas/error.hpp"

namespace hindsight::storage {

// The log is not as it was written, as opposed to being absent, busy or out of space.
class Damage : public Error {
 public:
  using Error::Error;
};

}  // namespace hindsight::storage
