hindsight_library(storage
  SOURCES
    payload/batch_filter.cpp payload/batch_restorer.cpp payload/packed_reader.cpp payload/packer.cpp
    payload/payload_reader.cpp payload/prepared_batch.cpp
    bytes/compression.cpp tree/merkle.cpp tree/sha256.cpp
    audit/audit.cpp audit/base64.cpp audit/checkpoint.cpp audit/disclosure.cpp audit/note_key.cpp
    audit/proof.cpp audit/trust.cpp
    log/batch_scan.cpp log/compactor.cpp log/database.cpp log/directory.cpp log/envelope.cpp log/envelope_block.cpp
    log/envelope_reader.cpp log/guarded_env.cpp log/index_check.cpp log/journal.cpp log/layout.cpp log/log_reader.cpp
    log/log_view.cpp log/log_writer.cpp log/overlap.cpp log/pruning_draft.cpp log/repack.cpp log/run.cpp
    log/salvaged_records.cpp log/scavenge.cpp log/source_scan.cpp log/table_file.cpp
    upkeep/backup.cpp upkeep/holds.cpp upkeep/idle_match_walk.cpp upkeep/idle_matches.cpp upkeep/prune_job.cpp
    upkeep/prune_request.cpp upkeep/salvage.cpp
    tail/history.cpp tail/prunings.cpp tail/tail.cpp
  PUBLIC hindsight::formats
  PRIVATE RocksDB::rocksdb-shared zstd::libzstd_shared OpenSSL::Crypto)
hindsight_inline_freely(storage)
hindsight_schemas(hindsight_storage ../schemas/envelope.fbs)
