#include "replay/input/log_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "storage/log/log_reader.hpp"
#include "storage/log/source_scan.hpp"

namespace hindsight::replay {
namespace {

class LogCursor final : public EventCursor {
 public:
  explicit LogCursor(storage::SourceScan scan) : scan_(std::move(scan)) {}

  const Event* next() override {
    const Event* event = scan_.next();
    while (event == nullptr && scan_.next_batch()) event = scan_.next();
    return event;
  }

 private:
  storage::SourceScan scan_;
};

class LoggedSource final : public SourcePart {
 public:
  LoggedSource(const storage::LogReader& log, storage::StoredSource source)
      : log_(&log), source_(std::move(source)) {}

  const std::string& name() const override { return source_.name; }
  Seq last_seq() const override { return log_->view().last_seq(source_.id); }

  std::unique_ptr<EventCursor> read(Names& names, Seq from) const override {
    return std::make_unique<LogCursor>(storage::SourceScan(log_->view(), source_.id, names, from));
  }

  // Besides an append, a late batch may fill a gap and pruning may open one. Both change where the gaps are.
  std::string identity() const override {
    std::string identity = fmt::format("{} {} {}", log_->id(), source_.id, stamp(1));
    Seq expected = 1;
    for (const auto& [first, last] : log_->view().readable_ranges(source_.id)) {
      if (first != expected) identity += fmt::format(" {}-{}", expected, first);
      expected = last + 1;
    }
    return identity;
  }

  std::uint64_t stamp(Seq seq) const override { return log_->view().mark_after(source_.id, seq).hash; }

  std::optional<WallTime> first_received() const override {
    return log_->view().first_receipt(source_.id).time;
  }

 private:
  const storage::LogReader* log_;
  storage::StoredSource source_;
};

class LogInput final : public Input {
 public:
  explicit LogInput(const std::filesystem::path& directory) : log_(directory) {}

  std::vector<std::string> matches() const override {
    std::vector<std::string> names = log_.view().matches();
    std::erase_if(names, [this](const std::string& match) {
      return std::ranges::none_of(log_.view().sources(match),
                                  [this](const auto& source) { return log_.view().has_events(source.id); });
    });
    return names;
  }

  bool remembers(const std::string& match) const override { return !log_.view().sources(match).empty(); }

  std::vector<std::unique_ptr<SourcePart>> sources(const std::string& match) const override {
    std::vector<std::unique_ptr<SourcePart>> found;
    for (storage::StoredSource& source : log_.view().sources(match)) {
      if (log_.view().has_events(source.id))
        found.push_back(std::make_unique<LoggedSource>(log_, std::move(source)));
    }
    return found;
  }

 private:
  storage::LogReader log_;
};

}  // namespace

std::unique_ptr<Input> open_log_input(const std::filesystem::path& directory) {
  return std::make_unique<LogInput>(directory);
}

}  // namespace hindsight::replay
