# Logs, traces and other files, as matches to replay.
hindsight_library(input
  SOURCES import.cpp input_file.cpp log_shelf.cpp recording.cpp shelved_match.cpp staged_run.cpp staging.cpp text_reader.cpp
    trace_file.cpp unreal_entries.cpp unreal_line.cpp unreal_log.cpp
  PUBLIC hindsight::formats
  PRIVATE hindsight::storage)
hindsight_inline_freely(input)
