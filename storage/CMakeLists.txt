hindsight_library(storage
  SOURCES
    tree/merkle.cpp tree/sha256.cpp
    log/batch_filter.cpp log/compression.cpp log/database.cpp log/directory.cpp log/envelope.cpp log/index_check.cpp
    log/layout.cpp log/log_reader.cpp log/log_view.cpp log/log_writer.cpp log/overlap.cpp log/payload.cpp
    log/salvaged_records.cpp log/scavenge.cpp log/source_scan.cpp log/table_file.cpp
    audit/audit.cpp audit/base64.cpp audit/checkpoint.cpp audit/note_key.cpp audit/proof.cpp audit/trust.cpp
    upkeep/backup.cpp upkeep/pruning.cpp upkeep/salvage.cpp
    tail/history.cpp tail/tail.cpp
  PUBLIC hindsight::formats
  PRIVATE RocksDB::rocksdb-shared zstd::libzstd_shared OpenSSL::Crypto)
hindsight_schemas(hindsight_storage ../schemas/envelope.fbs)
