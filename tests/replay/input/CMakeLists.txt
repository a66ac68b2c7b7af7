hindsight_test(input
  SOURCES
    folders_and_archives_test.cpp selection_test.cpp trace_file_test.cpp
    unreal_log_test.cpp unreal_plays_test.cpp unreal_samples_test.cpp unreal_wrapping_test.cpp
  LIBRARIES hindsight::fixtures hindsight::input hindsight::replay LibArchive::LibArchive simdjson::simdjson)
