#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "schemas/batch/batch_header.hpp"
#include "schemas/events/event_check.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight {

// Turns a source's events into batches. The same events always give the same bytes. Text that is not UTF-8 is
// repaired and a name past the limit is cut, since one odd byte must not cost a game its whole batch.
class BatchEncoder {
 public:
  using Output = std::function<void(SealedBatch)>;

  // For `seal_events`: no size seals a batch, so the caller must see that it stays within the limits.
  static constexpr std::size_t kNeverFull = 0;

  explicit BatchEncoder(Output output, std::size_t seal_events = limits::kMaxBatchEvents);
  BatchEncoder(BatchEncoder&&) noexcept;
  BatchEncoder& operator=(BatchEncoder&&) noexcept;
  ~BatchEncoder();

  // Seals what is open, and goes on with this source. `previous_seq` is the last seq already sent for it.
  void start(std::string_view match, std::string_view source, Seq previous_seq = 0);
  // Events must come in rising seq, and their names must live until the batch is sealed. A gap or a full
  // batch seals it. An event that does not pass the returned check is left out.
  EventCheck add(const Event& event);
  // Does nothing if no event is waiting.
  void seal();

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

}  // namespace hindsight
