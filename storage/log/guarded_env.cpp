#include "storage/log/guarded_env.hpp"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include "storage/log/table_file.hpp"

namespace hindsight::storage {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// Stands in for a file that could not be made, and fails each write with the reason.
class UnwritableFile final : public rocksdb::FSWritableFile {
 public:
  explicit UnwritableFile(IOStatus reason) : reason_(std::move(reason)) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice&, const IOOptions&, IODebugContext*) override { return reason_; }
  IOStatus Sync(const IOOptions&, IODebugContext*) override { return reason_; }
  IOStatus Flush(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  std::uint64_t GetFileSize(const IOOptions&, IODebugContext*) override { return 0; }
  bool IsSyncThreadSafe() const override { return true; }

 private:
  IOStatus reason_;
};

class GuardedFiles final : public rocksdb::FileSystemWrapper {
 public:
  GuardedFiles(const std::shared_ptr<rocksdb::FileSystem>& base,
               std::function<void(const std::string&)> on_open)
      : FileSystemWrapper(base), on_open_(std::move(on_open)) {}

  const char* Name() const override { return "GuardedFiles"; }

  // RocksDB leaks a reference if it cannot begin its next write-ahead log, and aborts when it is closed. It
  // copes with a write that fails.
  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok() || !path.ends_with(".log")) return status;
    *file = std::make_unique<UnwritableFile>(std::move(status));
    return IOStatus::OK();
  }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    if (on_open_) on_open_(path);
    if (would_abort_rocksdb(path)) return IOStatus::Corruption(path + " has a bad block of properties");
    return target()->NewRandomAccessFile(path, options, file, debug);
  }

 private:
  std::function<void(const std::string&)> on_open_;
};

}  // namespace

std::unique_ptr<rocksdb::Env> make_guarded_env(rocksdb::Env* base,
                                               std::function<void(const std::string&)> on_open) {
  return rocksdb::NewCompositeEnv(std::make_shared<GuardedFiles>(
      base != nullptr ? base->GetFileSystem() : rocksdb::FileSystem::Default(), std::move(on_open)));
}

}  // namespace hindsight::storage
