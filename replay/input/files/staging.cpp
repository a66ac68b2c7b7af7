#include "replay/input/files/staging.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/utf8.hpp"
#include "replay/input/parts/seq_merge.hpp"
#include "schemas/events/flat_event.hpp"
#include "schemas/events/limits.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {
namespace {

void append_record(StagedRun& run, Seq seq, std::span<const std::byte> record) {
  constexpr std::size_t kChunkBytes = std::size_t{64} << 10U;
  if (run.empty()) {
    run.emplace_back();
  } else if (run.back().size + record.size() > kChunkBytes) {
    run.emplace_back().memory.reserve(kChunkBytes);
  }
  StagedChunk& chunk = run.back();
  chunk.memory.insert(chunk.memory.end(), record.begin(), record.end());
  chunk.size = chunk.memory.size();
  chunk.last_seq = seq;
}

// Two events of one source have the same seq and differ.
class Contradiction : public Error {
 public:
  Contradiction(const std::string& message, std::size_t earlier, std::size_t later)
      : Error(message), earlier_file(earlier), later_file(later) {}

  std::size_t earlier_file;
  std::size_t later_file;
};

// The place and the event that a record in memory holds.
struct OpenRecord {
  explicit OpenRecord(const std::byte* record)
      : size(sizeof place + view_flat(record + sizeof place, event, extra)) {
    std::memcpy(&place, record, sizeof place);
  }

  Place place{};
  Event event;
  std::vector<Extra> extra;
  std::size_t size;
};

class MergedRuns final : public EventCursor {
 public:
  MergedRuns(const Staging& staging, const Staging::Source& source,
             std::vector<std::unique_ptr<StagedRunCursor>> runs)
      : staging_(&staging), source_(&source), merge_(std::move(runs)) {}

  const Event* next() override {
    return merge_.next([this](const StagedRunCursor& first, const Event& earlier,
                              const StagedRunCursor& second, const Event& later) {
      staging_->check_repeat(*source_, earlier, first.place(), later, second.place());
    });
  }

 private:
  const Staging* staging_;
  const Staging::Source* source_;
  SeqMerge<StagedRunCursor> merge_;
};

class StagedSource final : public SourcePart {
 public:
  StagedSource(const Staging& staging, const Staging::SourceParts& parts)
      : staging_(&staging), parts_(&parts) {}

  const std::string& name() const override { return parts_->front().name; }

  Seq last_seq() const override {
    Seq last = 0;
    for (const Staging::Source& part : *parts_) {
      for (const StagedRun& run : part.runs) last = std::max(last, run.back().last_seq);
    }
    return last;
  }

  std::unique_ptr<EventCursor> read(Names& names, Seq from) const override {
    return staging_->read(*parts_, names, from);
  }

 private:
  const Staging* staging_;
  const Staging::SourceParts* parts_;
};

}  // namespace

void Staging::begin_file(std::string name, bool may_be_another_run) {
  if (files_.size() == kMaxStagedFiles)
    throw Error("{} is one file more than the limit of {} in one command", name, kMaxStagedFiles);
  files_.push_back({std::move(name), may_be_another_run});
  latest_ = nullptr;
}

Staging::Source& Staging::source(std::string_view match, std::string_view name) {
  assert(!files_.empty());
  if (latest_ != nullptr && latest_->name == name && latest_->match == match) return *latest_;
  auto sources = matches_.find(match);
  if (sources == matches_.end()) sources = matches_.try_emplace(std::string(match)).first;
  auto found = sources->second.find(name);
  if (found == sources->second.end()) {
    if (sources->second.size() == limits::kMaxMatchSources) {
      throw Error("match {} has more than {} sources, which is the limit", in_quotes(match),
                  limits::kMaxMatchSources);
    }
    found = sources->second.try_emplace(std::string(name)).first;
  }
  SourceParts& parts = found->second;
  const std::size_t file = files_.size() - 1;
  if (parts.empty()) {
    parts.push_back({std::string(match), std::string(name), file});
  } else if (const Source& before = parts.back(); before.file != file) {
    parts.push_back({before.match, before.name, file, before.seq, before.frame, before.time});
  }
  latest_ = &parts.back();
  return *latest_;
}

const std::string* Staging::earlier_file_with(std::string_view match, std::string_view name) const {
  const auto sources = matches_.find(match);
  if (sources == matches_.end()) return nullptr;
  const auto parts = sources->second.find(name);
  if (parts == sources->second.end()) return nullptr;
  const auto earlier = std::find_if(parts->second.rbegin(), parts->second.rend(),
                                    [this](const Source& part) { return part.file + 1 != files_.size(); });
  return earlier != parts->second.rend() ? &files_[earlier->file].name : nullptr;
}

void Staging::add(Source& source, const Event& event, std::uint64_t line, Given given) {
  assert(source.file + 1 == files_.size());
  if (source.unsorted.empty()) {
    with_unsorted_.push_back(&source);
  } else if (event.seq <= source.seq) {
    source.in_order = false;
  }
  if (event.seq > source.seq || !given.seq || !source.has_events) {
    source.seq = event.seq;
    source.frame = event.frame;
    source.time = event.time;
  }
  source.has_events = true;
  source.has_first_event = source.has_first_event || event.seq == 1;

  const Place place{source.file & 0xFFFFU, line & 0x3FFF'FFFF'FFFFU, given.seq && !given.frame,
                    given.seq && !given.time};
  record_.resize(std::max(record_.size(), sizeof place));
  const std::size_t size = sizeof place + flatten(event, std::span(record_).subspan(sizeof place));
  if (size > record_.size()) {
    record_.resize(size);
    flatten(event, std::span(record_).subspan(sizeof place));
  }
  std::memcpy(record_.data(), &place, sizeof place);
  append_record(source.unsorted, event.seq, std::span(record_).first(size));
  unsorted_bytes_ += size;
  if (unsorted_bytes_ > memory_bytes_) move_into_runs(true);
}

void Staging::check_repeat(const Source& source, const Event& earlier, Place earlier_place, Event later,
                           Place later_place) const {
  if (later_place.borrows_frame != 0) later.frame = earlier.frame;
  if (later_place.borrows_time != 0) later.time = earlier.time;
  if (same_event(earlier, later)) return;
  const char* const advice =
      earlier_place.file == later_place.file
          ? ""
          : "; if the files are separate runs, give each its own \"match\", or name their folder instead";
  throw Contradiction(
      fmt::format("{}:{}: field \"seq\": source {} already has a different event #{}, at {}:{}{}",
                  files_[later_place.file].name, +later_place.line, in_quotes(source.name), later.seq,
                  files_[earlier_place.file].name, +earlier_place.line, advice),
      earlier_place.file, later_place.file);
}

void Staging::sort_by_seq(Source& source) const {
  struct Record {
    std::pair<Seq, std::size_t> order;  // Of two with one seq, the one that was added first is kept.
    std::span<const std::byte> bytes;
  };
  std::vector<Record> records;
  for (const StagedChunk& chunk : source.unsorted) {
    for (std::size_t offset = 0; offset < chunk.size; offset += records.back().bytes.size()) {
      const OpenRecord record(&chunk.memory[offset]);
      records.push_back(
          {{record.event.seq, records.size()}, std::span(chunk.memory).subspan(offset, record.size)});
    }
  }
  std::ranges::sort(records, {}, &Record::order);
  StagedRun sorted;
  const Record* kept = nullptr;
  for (const Record& record : records) {
    if (kept == nullptr || kept->order.first != record.order.first) {
      append_record(sorted, record.order.first, record.bytes);
      kept = &record;
      continue;
    }
    const OpenRecord first(kept->bytes.data());
    const OpenRecord second(record.bytes.data());
    check_repeat(source, first.event, first.place, second.event, second.place);
  }
  source.unsorted = std::move(sorted);
}

void Staging::move_into_runs(bool to_disk) {
  if (to_disk && !spill_) spill_ = File::temporary();
  for (Source* source : with_unsorted_) {
    if (!std::exchange(source->in_order, true)) sort_by_seq(*source);
    const Seq first_seq = OpenRecord(source->unsorted.front().memory.data()).event.seq;
    if (source->runs.empty() || source->runs.back().back().last_seq >= first_seq) source->runs.emplace_back();
    for (StagedChunk& chunk : std::exchange(source->unsorted, {})) {
      if (to_disk) {
        spill_->write({reinterpret_cast<const char*>(chunk.memory.data()), chunk.size});
        chunk.file_offset = std::exchange(spill_size_, spill_size_ + chunk.size);
        chunk.memory = std::vector<std::byte>();
      }
      source->runs.back().push_back(std::move(chunk));
    }
  }
  with_unsorted_.clear();
  unsorted_bytes_ = 0;
}

void Staging::check_repeats(const SourceParts& parts) const {
  if (parts.size() == 1 && parts.front().runs.size() < 2) return;
  Names names;
  for (const auto cursor = read(parts, names, 1); cursor->next() != nullptr;) {
  }
}

// Two files are separate runs if both hold the first event of one source, and then disagree about it.
bool Staging::holds_several_runs(const Sources& sources) const {
  for (const auto& [name, parts] : sources) {
    try {
      check_repeats(parts);
    } catch (const Contradiction& found) {
      const auto starts_in = [&all = parts](std::size_t file) {
        return std::ranges::find(all, file, &Source::file)->has_first_event;
      };
      const std::size_t earlier = found.earlier_file;
      const std::size_t later = found.later_file;
      if (earlier != later && starts_in(earlier) && starts_in(later) &&
          (files_[earlier].may_be_another_run || files_[later].may_be_another_run))
        return true;
      throw;
    }
  }
  return false;
}

// Every file stands alone, since a guess at which of them belong together could raise a false alarm.
void Staging::split_by_file(const std::string& match) {
  auto together = matches_.extract(match);
  for (auto& [name, parts] : together.mapped()) {
    while (!parts.empty()) {
      Source& part = parts.front();
      part.match = repair_utf8(match + "@" + files_[part.file].name, limits::kMaxNameBytes);
      SourceParts& alone = matches_[part.match][name];
      alone.splice(alone.end(), parts, parts.begin());
      check_repeats(alone);
    }
  }
}

void Staging::finish(const std::function<void(const std::string&)>& warn) {
  move_into_runs(false);
  for (const std::string& match : matches()) {
    if (!holds_several_runs(matches_.at(match))) continue;
    warn(fmt::format(
        "several files hold different runs of match {}, so each file is read as a match of its own, "
        "named {}",
        in_quotes(match), in_quotes(match + "@FILE")));
    split_by_file(match);
  }
}

std::unique_ptr<EventCursor> Staging::read(const SourceParts& parts, Names& names, Seq from) const {
  std::vector<std::unique_ptr<StagedRunCursor>> runs;
  for (const Source& part : parts) {
    assert(part.unsorted.empty());
    for (const StagedRun& run : part.runs)
      runs.push_back(std::make_unique<StagedRunCursor>(run, spill_, names, from));
  }
  if (runs.size() == 1) return std::move(runs.front());
  return std::make_unique<MergedRuns>(*this, parts.front(), std::move(runs));
}

std::vector<std::string> Staging::matches() const {
  std::vector<std::string> names;
  names.reserve(matches_.size());
  for (const auto& [match, sources] : matches_) names.push_back(match);
  return names;
}

std::vector<std::unique_ptr<SourcePart>> Staging::sources(const std::string& match) const {
  std::vector<std::unique_ptr<SourcePart>> found;
  if (const auto sources = matches_.find(match); sources != matches_.end()) {
    for (const auto& [name, parts] : sources->second)
      found.push_back(std::make_unique<StagedSource>(*this, parts));
  }
  return found;
}

}  // namespace hindsight::replay
