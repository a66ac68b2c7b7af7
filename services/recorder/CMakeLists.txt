hindsight_library(recorder
  SOURCES allow_list.cpp committer.cpp gate.cpp housekeeping.cpp intake.cpp recorder.cpp switchboard.cpp
  PUBLIC hindsight::storage hindsight::publisher
  PRIVATE cppzmq spdlog::spdlog)
