hindsight_library(feed
  SOURCES fan_out.cpp feed.cpp feed_store.cpp history.cpp live_match.cpp live_verifier.cpp page_draft.cpp
    subscriptions.cpp tail.cpp watch.cpp
  PUBLIC hindsight::listener hindsight::replay hindsight::storage hindsight::subscriber
  PRIVATE cppzmq RocksDB::rocksdb-shared spdlog::spdlog)
