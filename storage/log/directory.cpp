#include "storage/log/directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <sstream>
#include <thread>

#include "storage/bytes/big_endian.hpp"
#include "storage/bytes/damage.hpp"

namespace hindsight::storage {
namespace {

namespace fs = std::filesystem;

// Stands in for the marker while a log is being made, so that an interrupted start can be finished.
constexpr const char* kUnfinishedMarker = "HINDSIGHT.new";
// Is there from the start of a backup or a salvage until it is whole.
constexpr const char* kUnfinishedCopy = "UNFINISHED";
constexpr const char* kDurableSize = "DURABLE";

bool try_lock(const File& directory, int kind) {
  return ::flock(directory.descriptor(), kind | LOCK_NB) == 0;
}

File lock_for_writing(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) throw Error("cannot make the log {}: {}", directory.string(), error.message());
  File lock(directory, O_RDONLY | O_DIRECTORY);
  // Readers hold the lock too, but only while they open the log.
  for (int attempt = 0; !try_lock(lock, LOCK_EX); ++attempt) {
    constexpr int kAttempts = 3000;
    if (attempt == kAttempts || !exclude_writers(directory)) {
      throw Error("the log {} is in use: another process is writing to it", directory.string());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return lock;
}

bool is_unfinished_copy(const fs::path& directory) {
  std::error_code ignored;
  if (fs::exists(directory / kUnfinishedCopy, ignored)) return true;
  // A backup of format 1 had no such file, but nothing else has tables before it has a marker.
  const auto is_table = [](const fs::directory_entry& file) { return file.path().extension() == ".sst"; };
  return fs::exists(directory / kUnfinishedMarker, ignored) && !fs::exists(directory / kMarker, ignored) &&
         std::ranges::any_of(fs::directory_iterator(directory), is_table);
}

}  // namespace

bool holds_nothing(const fs::path& directory) {
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.path().filename() != "lost+found") return false;
  }
  return true;
}

bool is_log(const fs::path& directory) {
  std::error_code ignored;
  return fs::exists(directory / kMarker, ignored) || is_unfinished_copy(directory);
}

MarkerStamp read_marker_stamp(const fs::path& directory) {
  struct stat status{};
  if (::stat((directory / kMarker).c_str(), &status) != 0) return {};
  return {status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

Marker read_marker(const fs::path& directory) {
  const File exists(directory, O_RDONLY);
  if (is_unfinished_copy(directory))
    throw Damage("{} is a copy of a log that was not finished: delete it, and make it again",
                 directory.string());
  if (!is_log(directory)) {
    if (read_durable_size(directory) != 0 && !fs::exists(directory / kUnfinishedMarker))
      refuse_damaged_log(directory, fmt::format("its {} file is missing", kMarker));
    throw Error("{} is not a Hindsight log", directory.string());
  }
  std::istringstream marker(read_small_file(directory / kMarker, 4096));
  std::string format_word;
  std::string id_word;
  std::string id;
  int format = 0;
  marker >> format_word >> format >> id_word >> id;
  if (format_word == "format" && format > kLogFormat) {
    throw Error("{} has log format {}, and this build reads up to format {}: upgrade Hindsight",
                directory.string(), format, kLogFormat);
  }
  if (format_word != "format" || format < 1 || id_word != "id" || marker.get() == EOF)
    refuse_damaged_log(directory, fmt::format("its {} file cannot be read", kMarker));
  return {format, id};
}

std::uint64_t read_guarded_number(const File& file) {
  std::string content(16, '\0');
  if (file.read_at(0, content) != content.size()) return 0;
  const std::uint64_t number = from_big_endian(content.substr(0, 8));
  return ~number == from_big_endian(content.substr(8)) ? number : 0;
}

void write_guarded_number(File& file, std::uint64_t number) {
  file.write_at(0, to_big_endian(number) + to_big_endian(~number));
}

// The file is never synced, so it may be stale or torn, and then gives a smaller size than the true one.
std::uint64_t read_durable_size(const fs::path& directory) {
  return fs::exists(directory / kDurableSize) ? read_guarded_number(File(directory / kDurableSize, O_RDONLY))
                                              : 0;
}

std::optional<File> exclude_writers(const fs::path& directory) {
  File lock(directory, O_RDONLY | O_DIRECTORY);
  if (!try_lock(lock, LOCK_SH)) return std::nullopt;
  return lock;
}

WriterDirectory::WriterDirectory(const fs::path& directory, bool is_copy)
    : path_(directory), lock_(lock_for_writing(directory)), is_new_(!is_log(directory)) {
  if (!is_new_) {
    read_log_id(path_);
  } else if (!fs::exists(path_ / kUnfinishedMarker)) {
    if (!holds_nothing(path_)) throw Error("{} is not a Hindsight log, and is not empty", path_.string());
    File(path_ / (is_copy ? kUnfinishedCopy : kUnfinishedMarker), O_WRONLY | O_CREAT).sync();
    lock_.sync();
  }
}

std::string WriterDirectory::write_marker(std::string id) {
  std::random_device random;
  if (id.empty()) id = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  File marker(path_ / kUnfinishedMarker, O_WRONLY | O_CREAT | O_TRUNC);
  marker.write(fmt::format("format {}\nid {}\n", kLogFormat, id));
  marker.sync();
  fs::rename(path_ / kUnfinishedMarker, path_ / kMarker);
  lock_.sync();
  File(path_ / "..", O_RDONLY | O_DIRECTORY).sync();
  is_new_ = false;
  return id;
}

void WriterDirectory::finish_copy() {
  fs::remove(path_ / kUnfinishedCopy);
  lock_.sync();
}

void WriterDirectory::set_durable_size(std::uint64_t size) {
  if (!size_file_) size_file_.emplace(path_ / kDurableSize, O_WRONLY | O_CREAT);
  write_guarded_number(*size_file_, size);
}

}  // namespace hindsight::storage
