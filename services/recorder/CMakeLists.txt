hindsight_library(recorder
  SOURCES committer.cpp housekeeping.cpp intake.cpp recorder.cpp
  PUBLIC hindsight::feed hindsight::listener hindsight::metrics hindsight::storage
  PRIVATE spdlog::spdlog)
