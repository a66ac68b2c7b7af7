#include "replay/input/log_shelf.hpp"

#include <algorithm>

#include "schemas/batch_tools/batch_reader.hpp"
#include "storage/log/damage.hpp"
#include "storage/log/log_reader.hpp"

namespace hindsight::replay {
namespace {

class LogCursor final : public EventCursor {
 public:
  LogCursor(storage::BatchScan scan, Names& names, Seq from)
      : scan_(std::move(scan)), reader_(names), from_(from) {}

  const Event* next() override try {
    do {
      while (const Event* event = reader_.next()) {
        if (event->seq >= from_) return event;
      }
    } while (open_next_batch());
    return nullptr;
  } catch (const storage::Damage&) {
    throw;
  } catch (const Error& error) {
    throw storage::Damage("the log is damaged: the batch at position {} is malformed: {}", position_,
                          error.what());
  }

 private:
  bool open_next_batch() {
    while (const storage::StoredBatch* batch = scan_.next()) {
      if (batch->is_pruned()) continue;
      position_ = batch->value.position;
      const BatchHeader& header = reader_.open(scan_.bytes());
      if (header.first_seq != batch->first_seq || header.last_seq != batch->last_seq())
        throw Error("it was moved");
      return true;
    }
    return false;
  }

  storage::BatchScan scan_;
  BatchReader reader_;
  Seq from_;
  storage::Position position_ = 0;
};

class LoggedSource final : public ShelvedSource {
 public:
  LoggedSource(const storage::LogReader& log, storage::StoredSource source)
      : log_(&log), source_(std::move(source)) {}

  const std::string& name() const override { return source_.name; }
  Seq last_seq() const override { return log_->view().last_seq(source_.id); }

  std::unique_ptr<EventCursor> read(Names& names, Seq from) const override {
    return std::make_unique<LogCursor>(log_->view().batches(source_.id, from), names, from);
  }

  // Besides an append, a late batch may fill a gap and pruning may open one. Both change where the gaps are.
  std::string identity() const override {
    std::string identity = fmt::format("{} {}", log_->id(), source_.id);
    storage::BatchScan scan = log_->view().batches(source_.id);
    Seq expected = 1;
    while (const storage::StoredBatch* batch = scan.next()) {
      if (batch->is_pruned()) continue;
      if (batch->first_seq != expected) identity += fmt::format(" {}-{}", expected, batch->first_seq);
      expected = batch->last_seq() + 1;
    }
    return identity;
  }

  std::optional<WallTime> first_received() const override {
    return log_->view().envelope(source_.id).receipt.time;
  }

 private:
  const storage::LogReader* log_;
  storage::StoredSource source_;
};

class LogShelf final : public Shelf {
 public:
  explicit LogShelf(const std::filesystem::path& directory) : log_(directory) {}

  std::vector<std::string> matches() const override {
    std::vector<std::string> names = log_.view().matches();
    std::erase_if(names, [this](const std::string& match) {
      return std::ranges::none_of(log_.view().sources(match),
                                  [this](const auto& source) { return has_events(source); });
    });
    return names;
  }

  bool remembers(const std::string& match) const override { return !log_.view().sources(match).empty(); }

  std::vector<std::unique_ptr<ShelvedSource>> sources(const std::string& match) const override {
    std::vector<std::unique_ptr<ShelvedSource>> found;
    for (storage::StoredSource& source : log_.view().sources(match)) {
      if (has_events(source)) found.push_back(std::make_unique<LoggedSource>(log_, std::move(source)));
    }
    return found;
  }

 private:
  bool has_events(const storage::StoredSource& source) const {
    storage::BatchScan scan = log_.view().batches(source.id);
    const storage::StoredBatch* batch = scan.next();
    while (batch != nullptr && batch->is_pruned()) batch = scan.next();
    return batch != nullptr;
  }

  storage::LogReader log_;
};

}  // namespace

std::unique_ptr<Shelf> open_log_shelf(const std::filesystem::path& directory) {
  return std::make_unique<LogShelf>(directory);
}

}  // namespace hindsight::replay
