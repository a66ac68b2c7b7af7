#include "tests/support/failing_disk.hpp"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <atomic>
#include <filesystem>
#include <limits>
#include <map>
#include <mutex>
#include <random>
#include <utility>

namespace hindsight::test {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class FailingDisk::Files final : public rocksdb::FileSystemWrapper {
 public:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  explicit Files(std::uint32_t seed) : FileSystemWrapper(FileSystem::Default()), random_(seed) {}

  const char* Name() const override { return "FailingDisk"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    if (operations_left-- <= 0 || refuses_new_files) return failure();
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<Writable>(std::move(*file), *this, path);
    const std::scoped_lock lock(mutex_);
    synced_bytes_[path] = 0;
    return status;
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    if (operations_left-- <= 0) return failure();
    const std::scoped_lock lock(mutex_);
    if (const auto entry = synced_bytes_.extract(from)) synced_bytes_[to] = entry.mapped();
    return target()->RenameFile(from, to, options, debug);
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& options, IODebugContext* debug) override {
    return operations_left <= 0 ? failure() : target()->DeleteFile(path, options, debug);
  }

  void lose_power() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [path, synced] : std::exchange(synced_bytes_, {})) {
      if (!std::filesystem::exists(path)) continue;
      const std::uint64_t unsynced = std::filesystem::file_size(path) - synced;
      std::filesystem::resize_file(path, synced + (random_() % 2 == 0 ? 0 : random_() % (unsynced + 1)));
    }
  }

  std::atomic<std::int64_t> operations_left = kNever;
  std::atomic<bool> ignores_syncs = false;
  std::atomic<bool> refuses_new_files = false;

 private:
  class Writable final : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    Writable(std::unique_ptr<FSWritableFile> file, Files& disk, std::string path)
        : FSWritableFileOwnerWrapper(std::move(file)), disk_(&disk), path_(std::move(path)) {}

    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, IODebugContext* debug) override {
      const std::int64_t left = disk_->operations_left--;
      if (left < 0) return failure();
      const IOStatus status =
          target()->Append({data.data(), left == 0 ? data.size() / 2 : data.size()}, options, debug);
      return left == 0 ? failure() : status;
    }
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    const rocksdb::DataVerificationInfo& /*checksum*/, IODebugContext* debug) override {
      return Append(data, options, debug);
    }

    IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
      if (disk_->operations_left-- <= 0) return failure();
      const std::scoped_lock lock(disk_->mutex_);
      if (!disk_->ignores_syncs || !path_.ends_with(".log"))
        disk_->synced_bytes_[path_] = target()->GetFileSize(options, debug);
      return IOStatus::OK();
    }
    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override { return Sync(options, debug); }

   private:
    Files* disk_;
    std::string path_;
  };

  static IOStatus failure() { return IOStatus::NoSpace("the test's disk is full"); }

  std::mutex mutex_;
  std::map<std::string, std::uint64_t> synced_bytes_;
  std::mt19937 random_;
};

FailingDisk::FailingDisk(std::uint32_t seed)
    : files_(std::make_shared<Files>(seed)), env_(rocksdb::NewCompositeEnv(files_)) {}
FailingDisk::~FailingDisk() = default;

void FailingDisk::fail_after(std::uint64_t operations) {
  files_->operations_left = static_cast<std::int64_t>(operations);
}
bool FailingDisk::has_failed() const { return files_->operations_left < 0; }
void FailingDisk::refuse_new_files() { files_->refuses_new_files = true; }
void FailingDisk::mend() {
  files_->operations_left = Files::kNever;
  files_->refuses_new_files = false;
}
void FailingDisk::ignore_syncs() { files_->ignores_syncs = true; }

void FailingDisk::lose_power() {
  files_->lose_power();
  mend();
}

}  // namespace hindsight::test
