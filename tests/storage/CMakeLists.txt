hindsight_test(storage
  SOURCES audit_test.cpp crash_test.cpp damage_test.cpp log_test.cpp merkle_test.cpp payload_test.cpp
    idle_match_walk_test.cpp long_life_test.cpp placeholder_test.cpp tail_test.cpp
  LIBRARIES hindsight::fixtures RocksDB::rocksdb-shared simdjson::simdjson)
