hindsight_library(recorder
  SOURCES committer.cpp housekeeping.cpp intake.cpp recorder.cpp write_loop.cpp
  PUBLIC hindsight::feed hindsight::listener hindsight::metrics hindsight::storage
  PRIVATE spdlog::spdlog)
