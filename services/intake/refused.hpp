#pragma once

#include <utility>

#include "base/error/error.hpp"
#include "schemas/batch/ingest_protocol.hpp"

namespace hindsight::intake {

// Thrown by a check on what a publisher sent. The publisher is told the kind and the message.
class Refused : public Error {
 public:
  template <class... Arguments>
  Refused(ingest::RefusalKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : Error(fmt::format(format, std::forward<Arguments>(arguments)...)), kind_(kind) {}

  ingest::RefusalKind kind() const { return kind_; }

 private:
  ingest::RefusalKind kind_;
};

}  // namespace hindsight::intake
