hindsight_library(feed
  SOURCES
    fan_out.cpp feed.cpp feed_store.cpp page_draft.cpp subscriptions.cpp watch.cpp
  PUBLIC hindsight::listener hindsight::live hindsight::subscriber
  PRIVATE cppzmq RocksDB::rocksdb-shared spdlog::spdlog)
