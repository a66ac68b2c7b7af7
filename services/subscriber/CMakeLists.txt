hindsight_library(subscriber
  SOURCES feed_protocol.cpp subscriber.cpp
  PUBLIC hindsight::events
  PRIVATE hindsight::formats hindsight::publisher)
hindsight_schemas(hindsight_subscriber ${PROJECT_SOURCE_DIR}/schemas/feed.fbs)
