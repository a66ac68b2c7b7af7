hindsight_library(recorder
  SOURCES checkpointer.cpp committer.cpp intake.cpp recorder.cpp retention.cpp size_target.cpp write_loop.cpp
  PUBLIC hindsight::feed hindsight::listener hindsight::metrics hindsight::storage
  PRIVATE spdlog::spdlog)
