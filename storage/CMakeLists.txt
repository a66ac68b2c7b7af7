hindsight_library(storage
  SOURCES database.cpp directory.cpp envelope.cpp layout.cpp log_reader.cpp log_view.cpp log_writer.cpp merkle.cpp
    overlap.cpp payload.cpp sha256.cpp table_file.cpp
    audit.cpp base64.cpp batch_filter.cpp checkpoint.cpp compression.cpp note_key.cpp proof.cpp
    backup.cpp pruning.cpp salvage.cpp scavenge.cpp
  PUBLIC hindsight::formats
  PRIVATE RocksDB::rocksdb-shared zstd::libzstd_shared OpenSSL::Crypto)
hindsight_schemas(hindsight_storage ../schemas/envelope.fbs)
