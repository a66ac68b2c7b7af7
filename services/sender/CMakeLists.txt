hindsight_library(sender
  SOURCES follow_trace.cpp line_batcher.cpp line_follower.cpp ordered_sender.cpp
  PUBLIC hindsight::formats hindsight::publisher
  PRIVATE simdjson::simdjson)
