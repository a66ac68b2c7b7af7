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
  LoggedSource(const storage::LogView& log, const std::string& log_id, storage::StoredSource source)
      : log_(&log), log_id_(&log_id), source_(std::move(source)) {}

  const std::string& name() const override { return source_.name; }
  Seq last_seq() const override { return log_->last_seq(source_.id); }

  std::unique_ptr<EventCursor> read(Names& names, Seq from) const override {
    return std::make_unique<LogCursor>(storage::SourceScan(*log_, source_.id, names, from));
  }

  std::string identity() const override {
    return log_id_->empty() ? std::string() : identity_of(*log_, *log_id_, source_.id);
  }

  std::uint64_t stamp(Seq seq) const override { return log_->mark_after(source_.id, seq).hash; }

  std::optional<WallTime> first_received() const override { return log_->first_receipt(source_.id).time; }

 private:
  const storage::LogView* log_;
  const std::string* log_id_;
  storage::StoredSource source_;
};

class LogInput final : public Input {
 public:
  explicit LogInput(const std::filesystem::path& directory)
      : reader_(std::in_place, directory), log_(reader_->view()), log_id_(reader_->id()) {}
  explicit LogInput(const storage::LogView& log) : log_(log) {}

  std::vector<std::string> matches() const override {
    std::vector<std::string> names = log_.matches();
    std::erase_if(names, [this](const std::string& match) {
      return std::ranges::none_of(log_.sources(match),
                                  [this](const auto& source) { return log_.has_events(source.id); });
    });
    return names;
  }

  bool remembers(const std::string& match) const override { return !log_.sources(match).empty(); }

  std::vector<std::string> pruned_sources(const std::string& match) const override {
    return log_.pruned_sources(match);
  }

  std::vector<std::unique_ptr<SourcePart>> sources(const std::string& match) const override {
    std::vector<std::unique_ptr<SourcePart>> found;
    for (storage::StoredSource& source : log_.sources(match)) {
      if (log_.has_events(source.id))
        found.push_back(std::make_unique<LoggedSource>(log_, log_id_, std::move(source)));
    }
    return found;
  }

 private:
  std::optional<storage::LogReader> reader_;
  storage::LogView log_;
  std::string log_id_;
};

}  // namespace

std::string identity_of(const storage::LogView& log, const std::string& log_id, storage::SourceId source) {
  return fmt::format("{} {} {}{}", log_id, source, log.mark_after(source, 1).hash,
                     gaps_text(log.readable_ranges(source)));
}

std::unique_ptr<Input> open_log_input(const std::filesystem::path& directory) {
  return std::make_unique<LogInput>(directory);
}

std::unique_ptr<Input> input_of(const storage::LogView& log) { return std::make_unique<LogInput>(log); }

}  // namespace hindsight::replay
