hindsight_library(feed
  SOURCES
    cursor_marks.cpp plain_feed.cpp feed.cpp feed_store.cpp page_draft.cpp subscriptions.cpp announcer.cpp
    group.cpp groups.cpp log_queries.cpp peer_request.cpp readers.cpp finding_sweeper.cpp feed_database.cpp
  PUBLIC hindsight::listener hindsight::live hindsight::subscriber
  PRIVATE hindsight::input cppzmq RocksDB::rocksdb-shared spdlog::spdlog)
