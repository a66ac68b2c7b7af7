#pragma once

#include <cstdint>
#include <memory>

namespace rocksdb {
class Env;
}

namespace hindsight::test {

// Real files, under a layer that knows which of their bytes were synced and can be told to fail.
class FailingDisk {
 public:
  explicit FailingDisk(std::uint32_t seed);
  ~FailingDisk();

  rocksdb::Env* env() const { return env_.get(); }

  // After that many more writes and syncs, all fail. The first failed write is torn.
  void fail_after(std::uint64_t operations);
  // Whether a write or a sync has failed since that call.
  bool has_failed() const;
  // As with no free inode or descriptor. The files that are open can still be written.
  void refuse_new_files();
  void mend();
  // A sync of the write-ahead log then reports success and does nothing.
  void ignore_syncs();
  // Cuts each file somewhere in what was never synced, and mends the disk. No file may be open.
  void lose_power();

 private:
  class Files;
  std::shared_ptr<Files> files_;
  std::unique_ptr<rocksdb::Env> env_;
};

}  // namespace hindsight::test
