#pragma once

#include <filesystem>

namespace hindsight::storage {

// RocksDB 7.8 parses a table file's properties before it checks their checksum, and Debian's build aborts if
// their last bytes are wrong. This looks at those bytes first. It is false for all other damage, which
// RocksDB reports.
bool would_abort_rocksdb(const std::filesystem::path& file);

}  // namespace hindsight::storage
