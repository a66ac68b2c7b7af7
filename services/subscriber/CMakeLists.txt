hindsight_library(subscriber
  SOURCES caller.cpp membership.cpp feed_protocol.cpp subscriber.cpp
  PUBLIC hindsight::publisher
  PRIVATE hindsight::formats)
hindsight_schemas(hindsight_subscriber ${PROJECT_SOURCE_DIR}/schemas/feed.fbs)
