hindsight_library(remote SOURCES remote_input.cpp remote_log.cpp remote_source.cpp
  PUBLIC hindsight::formats hindsight::subscriber)
