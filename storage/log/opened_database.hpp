#pragma once

#include <rocksdb/db.h>
#include <rocksdb/version.h>

#include <memory>
#include <utility>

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

}  // namespace hindsight::storage
