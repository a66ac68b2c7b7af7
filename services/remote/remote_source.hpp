#pragma once

#include "replay/input/parts/input.hpp"
#include "services/remote/remote_log.hpp"

namespace hindsight::remote {

// A source whose events are fetched as they are read. Each of its cursors holds one page, of about
// `page_bytes` at most. A cursor gives every event that `listed` promises, or throws.
class RemoteSource final : public replay::SourcePart {
 public:
  RemoteSource(const RemoteLog& log, std::string match, feed::ListedSource listed, std::uint32_t page_bytes)
      : log_(&log), match_(std::move(match)), listed_(std::move(listed)), page_bytes_(page_bytes) {}

  const std::string& name() const override { return listed_.name; }
  Seq last_seq() const override { return listed_.last_seq; }
  std::unique_ptr<replay::EventCursor> read(Names& names, Seq from) const override;
  std::string identity() const override;
  std::uint64_t stamp(Seq seq) const override;
  std::optional<WallTime> first_received() const override { return listed_.first_received; }

 private:
  class Cursor;

  const RemoteLog* log_;
  std::string match_;
  feed::ListedSource listed_;
  std::uint32_t page_bytes_;
};

}  // namespace hindsight::remote
