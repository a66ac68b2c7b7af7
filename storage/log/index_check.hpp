#pragma once

#include <cstdint>

#include "storage/log/log_view.hpp"

namespace hindsight::storage {

// The part of an audit that depends on how a log is stored: it shows that the tables by which batches and
// sources are found hold nothing that no envelope accounts for.
class IndexCheck {
 public:
  explicit IndexCheck(const LogView& log) : log_(log) {}

  // Call it with each batch's row, once that has been seen to lead to its batch.
  void account_for(const EnvelopeRow& row);
  // Throws Damage if the log holds any other batch or source, or two batches with the same event.
  void finish() const;

 private:
  LogView log_;
  std::uint64_t batches_at_rest_ = 0;
  std::uint64_t sources_ = 0;
};

}  // namespace hindsight::storage
