#include "services/publisher/spool.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

#include "base/text/timestamp.hpp"
#include "base/text/utf8_path.hpp"
#include "schemas/batch/batch_file.hpp"

namespace hindsight {
namespace {

constexpr const char* kSpoolExtension = ".hsb";

std::uint64_t size_or_zero(const std::filesystem::path& path) {
  std::error_code failure;
  const std::uint64_t size = std::filesystem::file_size(path, failure);
  return failure ? 0 : size;
}

std::filesystem::path ticket_path(std::filesystem::path batches) {
  return batches.replace_extension(".ticket");
}

// Whoever reads a ticket can use it, so the file is closed to other users before it is filled.
bool write_ticket(const std::filesystem::path& path, const std::string& ticket) {
  using std::filesystem::perms;
  std::ofstream file(path, std::ios::binary);
  std::error_code unsupported;
  std::filesystem::permissions(path, perms::owner_read | perms::owner_write, unsupported);
  file << ticket;
  file.close();
  return file.good();
}

}  // namespace

std::optional<Spool> Spool::open(const std::string& directory, std::uint64_t max_bytes, std::string& error) {
  Spool spool(path_of(directory), max_bytes);
  std::error_code failure;
  std::filesystem::create_directories(spool.directory_, failure);
  std::filesystem::directory_iterator entry;
  if (!failure) entry = std::filesystem::directory_iterator(spool.directory_, failure);
  for (; !failure && entry != std::filesystem::directory_iterator(); entry.increment(failure)) {
    if (!entry->path().filename().u8string().starts_with(u8"spool-") ||
        entry->path().extension() != kSpoolExtension)
      continue;
    spool.waiting_.push_back(entry->path());
    spool.bytes_ += size_or_zero(entry->path());
  }
  if (failure) {
    error = "cannot use the spool " + directory + ": " + failure.message();
    return std::nullopt;
  }
  std::ranges::sort(spool.waiting_);
  return spool;
}

bool Spool::write(const std::string& records, const std::string& ticket, std::string& error) {
  if (bytes_ + records.size() > max_bytes_) {
    error = "the spool " + text_of_path(directory_) + " is full";
    return false;
  }
  const std::string stem = "spool-" + std::to_string(wall_clock_now().time_since_epoch().count()) + "-" +
                           std::to_string(std::random_device()());
  const std::filesystem::path unfinished = directory_ / (stem + ".tmp");
  const std::filesystem::path path = directory_ / (stem + kSpoolExtension);
  std::ofstream file(unfinished, std::ios::binary);
  file << records;
  file.close();
  std::error_code failure;
  const bool is_written = file && (ticket.empty() || write_ticket(ticket_path(path), ticket));
  if (is_written) std::filesystem::rename(unfinished, path, failure);
  if (!is_written || failure) {
    std::filesystem::remove(unfinished, failure);
    std::filesystem::remove(ticket_path(path), failure);
    error = "cannot write to the spool " + text_of_path(directory_);
    return false;
  }
  waiting_.push_back(path);
  bytes_ += records.size();
  return true;
}

std::optional<Spool::File> Spool::take() {
  if (waiting_.empty()) return std::nullopt;
  File file{waiting_.front(), {}};
  waiting_.pop_front();
  std::ifstream(ticket_path(file.path), std::ios::binary) >> file.ticket;
  std::ostringstream content;
  content << std::ifstream(file.path, std::ios::binary).rdbuf();
  // No file is written empty, but a power cut can leave one so. One that is gone was sent by another process.
  std::error_code failure;
  file.is_whole = !content.view().empty() ? content.view().size() >= size_or_zero(file.path)
                                          : !std::filesystem::exists(file.path, failure);
  for (std::string_view rest = content.view(); !rest.empty();) {
    const batch_file::Piece piece = batch_file::first_piece(rest);
    if (piece.batch) file.batches.emplace_back(*piece.batch);
    file.is_whole = file.is_whole && piece.batch;
    rest.remove_prefix(piece.bytes);
  }
  return file;
}

void Spool::remove(const std::filesystem::path& path, bool is_whole) {
  bytes_ -= std::min(bytes_, size_or_zero(path));
  std::error_code gone_already;
  if (is_whole) {
    std::filesystem::remove(path, gone_already);
  } else {
    std::filesystem::rename(path, std::filesystem::path(path).replace_extension(".damaged"), gone_already);
  }
  std::filesystem::remove(ticket_path(path), gone_already);
}

}  // namespace hindsight
