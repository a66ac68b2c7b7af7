hindsight_test(input
  SOURCES selection_test.cpp trace_file_test.cpp unreal_log_test.cpp
  LIBRARIES hindsight::fixtures hindsight::input hindsight::replay)
