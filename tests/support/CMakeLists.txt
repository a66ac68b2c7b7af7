hindsight_library(fixtures SOURCES failing_disk.cpp fixtures.cpp
  PUBLIC hindsight::storage PRIVATE RocksDB::rocksdb-shared)

hindsight_library(program_runner SOURCES nats_servers.cpp program.cpp PUBLIC hindsight::fixtures hindsight::process)
target_compile_definitions(hindsight_program_runner PUBLIC HINDSIGHT_PROGRAM="$<TARGET_FILE:hindsight>")
add_dependencies(hindsight_program_runner hindsight)
