#include "tests/support/fixtures.hpp"

#include <fcntl.h>
#include <rocksdb/sst_file_reader.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <sstream>
#include <thread>

#include "base/os/file.hpp"
#include "schemas/batch/batch_encoder.hpp"
#include "storage/log/envelope_reader.hpp"
#include "storage/log/log_reader.hpp"
#include "storage/log/log_writer.hpp"
#include "storage/log/source_scan.hpp"

namespace hindsight::test {

SealedBatch notes(std::string_view match, std::string_view source, Seq first, Seq last,
                  std::string_view suffix) {
  SealedBatch sealed;
  BatchEncoder encoder([&sealed](SealedBatch batch) { sealed = std::move(batch); });
  encoder.start(match, source, first - 1);
  for (Seq seq = first; seq <= last; ++seq) {
    const std::string text = std::to_string(seq).append(suffix);
    encoder.add({.seq = seq, .body = event::Note{text}});
  }
  encoder.seal();
  if (sealed.header.first_seq != first) throw Error("those notes do not fit one batch");
  return sealed;
}

std::vector<Seq> stored_seqs(const std::string& log, std::string_view match, std::string_view source) {
  const storage::LogReader reader(log);
  std::vector<Seq> seqs;
  const std::optional<storage::SourceId> id = reader.view().find_source(match, source);
  if (!id) return seqs;
  Names names;
  storage::SourceScan scan(reader.view(), *id, names);
  while (scan.next_batch()) {
    while (const Event* event = scan.next()) seqs.push_back(event->seq);
  }
  return seqs;
}

storage::Envelope stored_envelope(const std::string& log, std::uint64_t position) {
  const storage::LogReader reader(log);
  return storage::decode_envelope(
      storage::EnvelopeReader(reader.view()).record(storage::Position{position}).leaf);
}

std::vector<Seq> seq_range(Seq first, Seq last) {
  std::vector<Seq> seqs(last + 1 - first);
  std::iota(seqs.begin(), seqs.end(), first);
  return seqs;
}

void prune_sources(storage::LogWriter& log, const std::vector<storage::SourceId>& sources, WallTime time) {
  const auto is_in_journal = [&log](storage::SourceId id) {
    return !log.view().journal().rows_of(id).empty();
  };
  if (std::ranges::any_of(sources, is_in_journal)) log.repack_all();
  storage::PruningDraft draft;
  for (const storage::SourceId source : sources) draft.add(log.view(), source);
  log.prune(draft, {.time = time});
}

void prune_match(storage::LogWriter& log, const std::string& match, WallTime time) {
  std::vector<storage::SourceId> ids;
  for (const storage::StoredSource& source : log.view().sources(match)) ids.push_back(source.id);
  prune_sources(log, ids, time);
}

bool is_on_disk(const std::string& directory, std::string_view text) {
  for (const auto& file : std::filesystem::recursive_directory_iterator(directory)) {
    std::error_code gone;
    if (!file.is_regular_file(gone)) continue;
    std::ostringstream content;
    content << std::ifstream(file.path(), std::ios::binary).rdbuf();
    if (content.view().find(text) != std::string_view::npos) return true;
    rocksdb::SstFileReader table((rocksdb::Options()));
    if (file.path().extension() != ".sst" || !table.Open(file.path()).ok()) continue;
    const std::unique_ptr<rocksdb::Iterator> entry(table.NewIterator({}));
    for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
      if (entry->value().ToStringView().find(text) != std::string_view::npos) return true;
    }
  }
  return false;
}

std::string write_file(const std::string& path, std::string_view content) {
  File(path, O_WRONLY | O_CREAT | O_TRUNC, 0600).write(content);
  return path;
}

std::string read_file(const std::string& path) { return read_small_file(path, std::size_t{1} << 30U); }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

int rounds_from(const char* variable, int short_form) {
  const char* given = std::getenv(variable);
  return given != nullptr ? std::stoi(given) : short_form;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

std::string noise(std::size_t bytes, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::string text(bytes, ' ');
  std::ranges::generate(text, [&random] { return static_cast<char>('a' + random() % 26); });
  return text;
}

std::uint64_t bytes_under(const std::string& directory) {
  std::uint64_t bytes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(directory)) {
    std::error_code no_file;
    const std::uint64_t size = file.file_size(no_file);
    bytes += no_file ? 0 : size;
  }
  return bytes;
}

std::vector<std::string> open_files(int process) {
  std::vector<std::string> targets;
  for (const auto& link : std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/fd")) {
    std::error_code closed;
    targets.push_back(std::filesystem::read_symlink(link, closed));
  }
  return targets;
}

}  // namespace hindsight::test
