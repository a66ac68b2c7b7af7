hindsight_library(recorder
  SOURCES checkpointer.cpp committer.cpp recorder.cpp retention.cpp size_target.cpp write_loop.cpp
    prune_selection.cpp requested_pruning.cpp stopped_log_pruning.cpp
  PUBLIC hindsight::feed hindsight::intake hindsight::metrics hindsight::storage
  PRIVATE spdlog::spdlog)
