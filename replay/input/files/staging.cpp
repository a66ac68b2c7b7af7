#include "replay/input/files/staging.hpp"

#include <cstring>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "replay/input/parts/seq_merge.hpp"
#include "schemas/events/limits.hpp"
#include "schemas/events/packed_event.hpp"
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

// A record that is in memory, opened.
struct OpenRecord {
  explicit OpenRecord(const std::byte* record)
      : size(sizeof place + unpack(record + sizeof place, event, extra)) {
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

class StagedSource final : public ShelvedSource {
 public:
  StagedSource(const Staging& staging, const Staging::Source& source)
      : staging_(&staging), source_(&source) {}

  const std::string& name() const override { return source_->name; }

  Seq last_seq() const override {
    Seq last = 0;
    for (const StagedRun& run : source_->runs) last = std::max(last, run.back().last_seq);
    return last;
  }

  std::unique_ptr<EventCursor> read(Names& names, Seq from) const override {
    return staging_->read(*source_, names, from);
  }

 private:
  const Staging* staging_;
  const Staging::Source* source_;
};

}  // namespace

Staging::Source& Staging::source(std::string_view match, std::string_view name) {
  if (latest_ != nullptr && latest_->name == name && latest_->match == match) return *latest_;
  auto sources = matches_.find(match);
  if (sources == matches_.end()) sources = matches_.try_emplace(std::string(match)).first;
  auto found = sources->second.find(name);
  if (found == sources->second.end()) {
    if (sources->second.size() == limits::kMaxMatchSources) {
      throw Error("match {} has more than {} sources, which is the limit", in_quotes(match),
                  limits::kMaxMatchSources);
    }
    found = sources->second.emplace(name, Source{std::string(match), std::string(name)}).first;
  }
  latest_ = &found->second;
  return *latest_;
}

void Staging::add(Source& source, const Event& event, std::uint64_t line, Given given) {
  if (source.unfiled.empty()) {
    with_unfiled_.push_back(&source);
  } else if (event.seq <= source.seq) {
    source.in_order = false;
  }
  if (event.seq > source.seq || !given.seq || !continues_here(source)) {
    source.seq = event.seq;
    source.frame = event.frame;
    source.time = event.time;
  }
  source.file = files_.size();

  const Place place{(files_.size() - 1) & 0xFFFFU, line & 0x3FFF'FFFF'FFFFU, given.seq && !given.frame,
                    given.seq && !given.time};
  record_.resize(std::max(record_.size(), sizeof place));
  const std::size_t size = sizeof place + pack(event, std::span(record_).subspan(sizeof place));
  if (size > record_.size()) {
    record_.resize(size);
    pack(event, std::span(record_).subspan(sizeof place));
  }
  std::memcpy(record_.data(), &place, sizeof place);
  append_record(source.unfiled, event.seq, std::span(record_).first(size));
  unfiled_bytes_ += size;
  if (unfiled_bytes_ > memory_bytes_) file_all(true);
}

void Staging::check_repeat(const Source& source, const Event& earlier, Place earlier_place, Event later,
                           Place later_place) const {
  if (later_place.borrows_frame != 0) later.frame = earlier.frame;
  if (later_place.borrows_time != 0) later.time = earlier.time;
  if (same_event(earlier, later)) return;
  throw Error("{}:{}: field \"seq\": source {} already has a different event #{}, at {}:{}",
              files_[later_place.file], +later_place.line, in_quotes(source.name), later.seq,
              files_[earlier_place.file], +earlier_place.line);
}

void Staging::sort_unfiled(Source& source) const {
  struct Record {
    std::pair<Seq, std::size_t> order;  // Of two with one seq, the one that was added first is kept.
    std::span<const std::byte> bytes;
  };
  std::vector<Record> records;
  for (const StagedChunk& chunk : source.unfiled) {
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
  source.unfiled = std::move(sorted);
}

void Staging::file_all(bool to_disk) {
  if (to_disk && !spill_) spill_ = File::temporary();
  for (Source* source : with_unfiled_) {
    if (!std::exchange(source->in_order, true)) sort_unfiled(*source);
    const Seq first_seq = OpenRecord(source->unfiled.front().memory.data()).event.seq;
    if (source->runs.empty() || source->runs.back().back().last_seq >= first_seq) source->runs.emplace_back();
    for (StagedChunk& chunk : std::exchange(source->unfiled, {})) {
      if (to_disk) {
        spill_->write({reinterpret_cast<const char*>(chunk.memory.data()), chunk.size});
        chunk.file_offset = std::exchange(spill_size_, spill_size_ + chunk.size);
        chunk.memory = std::vector<std::byte>();
      }
      source->runs.back().push_back(std::move(chunk));
    }
  }
  with_unfiled_.clear();
  unfiled_bytes_ = 0;
}

void Staging::finish() {
  file_all(false);
  for (const auto& [match, sources] : matches_) {
    for (const auto& [name, source] : sources) {
      if (source.runs.size() < 2) continue;
      Names names;
      for (const auto cursor = read(source, names, 1); cursor->next() != nullptr;) {
      }
    }
  }
}

std::unique_ptr<EventCursor> Staging::read(const Source& source, Names& names, Seq from) const {
  std::vector<std::unique_ptr<StagedRunCursor>> runs;
  runs.reserve(source.runs.size());
  for (const StagedRun& run : source.runs)
    runs.push_back(std::make_unique<StagedRunCursor>(run, spill_, names, from));
  if (runs.size() == 1) return std::move(runs.front());
  return std::make_unique<MergedRuns>(*this, source, std::move(runs));
}

std::vector<std::string> Staging::matches() const {
  std::vector<std::string> names;
  names.reserve(matches_.size());
  for (const auto& [match, sources] : matches_) names.push_back(match);
  return names;
}

std::vector<std::unique_ptr<ShelvedSource>> Staging::sources(const std::string& match) const {
  std::vector<std::unique_ptr<ShelvedSource>> found;
  if (const auto sources = matches_.find(match); sources != matches_.end()) {
    for (const auto& [name, source] : sources->second)
      found.push_back(std::make_unique<StagedSource>(*this, source));
  }
  return found;
}

}  // namespace hindsight::replay
