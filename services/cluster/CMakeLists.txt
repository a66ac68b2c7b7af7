pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)

hindsight_library(cluster
  SOURCES finding_relay.cpp gateway.cpp nats.cpp partition_log.cpp partitions.cpp stream_place.cpp stream_reader.cpp
    stream_writer.cpp worker.cpp ledger.cpp ledger_entry.cpp ledger_keeper.cpp stream_eraser.cpp stream_scan.cpp
  PUBLIC hindsight::recorder PkgConfig::nats
  PRIVATE simdjson::simdjson spdlog::spdlog)
