#pragma once

#include "base/error/error.hpp"

// Two ways in which a file gives no events and yet stops nothing. Neither leaves anything staged, so the
// caller may go on with other files.
namespace hindsight::replay {

// The file is empty, is an Unreal log that says nothing of prediction, or is a publisher's with no whole
// batch.
class NothingToCheck : public Error {
 public:
  using Error::Error;
};

// The file was never meant as a trace, an Unreal log or a file of batches.
class UnrelatedFile : public Error {
 public:
  using Error::Error;
};

}  // namespace hindsight::replay
