hindsight_library(feed
  SOURCES
    cursor_marks.cpp plain_feed.cpp feed.cpp feed_store.cpp page_draft.cpp subscriptions.cpp announcer.cpp
  PUBLIC hindsight::listener hindsight::live hindsight::subscriber
  PRIVATE cppzmq RocksDB::rocksdb-shared spdlog::spdlog)
