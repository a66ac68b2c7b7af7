#pragma once

#include <functional>
#include <memory>
#include <string>

namespace rocksdb {
class Env;
}

namespace hindsight::storage {

// Debian's RocksDB keeps its assertions, and two states of the disk trip one: a damaged end of a table's
// properties, and a write-ahead log that cannot be made. A database that is opened with this reports both as
// errors. It reaches the disk through `base`, or with none, as RocksDB would. `on_open` hears, on any thread,
// of each table file that is about to be opened.
std::unique_ptr<rocksdb::Env> make_guarded_env(rocksdb::Env* base = nullptr,
                                               std::function<void(const std::string& path)> on_open = {});

}  // namespace hindsight::storage
