#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <memory>
#include <utility>

// What makes every database of ours behave alike under each version of RocksDB.
namespace hindsight::storage {

// What RocksDB's functions that open a database fill in. From version 11 they take only the first form.
#if ROCKSDB_MAJOR >= 11
using OpenedDatabase = std::unique_ptr<rocksdb::DB>;
#else
using OpenedDatabase = rocksdb::DB*;
#endif

inline std::unique_ptr<rocksdb::DB> take(OpenedDatabase& opened) {
  return std::unique_ptr<rocksdb::DB>(std::exchange(opened, nullptr));
}

// A later RocksDB would by default write table files that 7.8 cannot read.
inline rocksdb::BlockBasedTableOptions portable_table_options() {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.format_version = 5;
  blocks.checksum = rocksdb::kXXH3;
  return blocks;
}

// After an error that stops writes, we open the database again. Left to itself RocksDB would meanwhile try to
// resume, which trips an assertion in 9.10 while the disk is still full.
inline void leave_recovery_to_reopening(rocksdb::DBOptions& options) {
  class Listener final : public rocksdb::EventListener {
    void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status error,
                              bool* resumes) override {
      if (error.severity() >= rocksdb::Status::kHardError) *resumes = false;
    }
  };
  options.max_bgerror_resume_count = 0;
  options.listeners.push_back(std::make_shared<Listener>());
}

}  // namespace hindsight::storage
