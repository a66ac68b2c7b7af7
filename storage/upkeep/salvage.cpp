#include "storage/upkeep/salvage.hpp"

#include <map>

#include "base/terminal/printable.hpp"
#include "storage/log/damage.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/upkeep/backup.hpp"
#include "storage/upkeep/scavenge.hpp"

namespace hindsight::storage {
namespace {

// The entries that were found, by position. Their bytes wait in a temporary file.
class Wreckage {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };
  struct Entry {
    Extent envelope;
    Extent batch;
    bool pruned = false;
  };

  void add(std::string_view key, std::string_view value) {
    try {
      if (key.size() == sizeof(Position)) {
        const Position position = layout::read_number(key);
        const Extent leaf = keep(layout::read_envelope_value(position, value).leaf);
        entries_[position].envelope = leaf;
        return;
      }
      const layout::BatchValue batch = layout::read_batch_value(value);
      Entry& entry = entries_[batch.position];
      entry.pruned = entry.pruned || batch.codec == Codec::pruned;
      if (!entry.pruned) entry.batch = keep(value);
    } catch (const Damage&) {
      ++unreadable_;
    }
  }

  std::string read(Extent extent) const {
    std::string bytes(extent.size, '\0');
    file_.read_at(extent.offset, bytes);
    return bytes;
  }

  const std::map<Position, Entry>& entries() const { return entries_; }
  std::uint64_t unreadable() const { return unreadable_; }

 private:
  Extent keep(std::string_view bytes) {
    file_.write(bytes);
    return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
  }

  File file_ = File::temporary();
  std::uint64_t size_ = 0;
  std::map<Position, Entry> entries_;
  std::uint64_t unreadable_ = 0;
};

class Salvager {
 public:
  Salvager(const Wreckage& wreckage, LogWriter& copy, SalvageReport& report)
      : wreckage_(&wreckage), copy_(&copy), report_(&report) {}

  void take(Position position, const Wreckage::Entry& entry) {
    lose_up_to(position);
    next_ = position + 1;
    std::optional<Envelope> envelope;
    try {
      envelope = decode_envelope(wreckage_->read(entry.envelope));
    } catch (const Damage&) {
      if (entry.batch.size != 0)
        report_->losses.push_back(fmt::format("position {}: who sent the batch, and when", position));
    }
    if (entry.pruned || (envelope && !envelope->is_batch())) return;
    if (const std::optional<PreparedBatch> batch = read_batch(entry, envelope)) {
      const Appended appended =
          copy_->append(*batch, envelope ? envelope->receipt : Receipt{.time = wall_clock_now()});
      report_->events += appended.new_events;
      if (!appended.conflict) return;
    }
    report_->losses.push_back(envelope ? fmt::format("position {}: events {} to {} of source {} in match {}",
                                                     position, envelope->first_seq, envelope->last_seq,
                                                     in_quotes(envelope->source), in_quotes(envelope->match))
                                       : fmt::format("position {}: everything", position));
  }

  void lose_up_to(Position end) {
    if (next_ < end) report_->losses.push_back(fmt::format("positions {} to {}: everything", next_, end - 1));
  }

 private:
  std::optional<PreparedBatch> read_batch(const Wreckage::Entry& entry,
                                          const std::optional<Envelope>& envelope) {
    try {
      const std::string stored = wreckage_->read(entry.batch);
      const layout::BatchValue value = layout::read_batch_value(stored);
      PreparedBatch batch = prepare(std::string(batch_bytes(value, buffer_)), checker_);
      return !envelope || batch.hash == envelope->payload_hash ? std::optional(std::move(batch))
                                                               : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  const Wreckage* wreckage_;
  LogWriter* copy_;
  SalvageReport* report_;
  BatchChecker checker_;
  std::string buffer_;
  Position next_ = 0;
};

}  // namespace

SalvageReport salvage(const std::filesystem::path& from, const std::filesystem::path& to,
                      const Progress& progress) {
  const std::optional<File> at_rest = exclude_writers(from);
  if (!at_rest) throw Error("the log {} is being written: stop its recorder, or use backup", from.string());
  check_copy_target(from, to);
  SalvageReport report;
  Wreckage wreckage;
  report.damage =
      scavenge(from, [&wreckage](std::string_view key, std::string_view value) { wreckage.add(key, value); });
  if (wreckage.unreadable() != 0)
    report.damage.push_back(fmt::format("{} entries are of no known shape", wreckage.unreadable()));
  if (wreckage.entries().empty() && !is_log(from)) throw Error("{} is not a Hindsight log", from.string());
  try {
    if (is_log(from)) read_log_id(from);  // A later format must not be taken for wreckage.
  } catch (const Damage& damage) {
    report.damage.emplace_back(damage.what());
  }

  LogWriter copy(to);
  Salvager salvager(wreckage, copy, report);
  std::uint64_t done = 0;
  for (const auto& [position, entry] : wreckage.entries()) {
    salvager.take(position, entry);
    copy.commit_if_large();
    if (progress) progress(++done, wreckage.entries().size());
  }
  copy.commit();
  const std::uint64_t durable_size = read_durable_size(from);
  salvager.lose_up_to(durable_size);
  if (durable_size == 0 && !report.damage.empty())
    report.losses.emplace_back("perhaps the end of the log, whose size is not known");
  return report;
}

}  // namespace hindsight::storage
