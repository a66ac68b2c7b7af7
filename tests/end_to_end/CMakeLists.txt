hindsight_test(end_to_end
  SOURCES auditing_test.cpp bad_input_test.cpp faults_test.cpp interface_test.cpp playing_test.cpp samples_test.cpp stored_log_test.cpp
    pruning_test.cpp
  LIBRARIES hindsight::program_runner hindsight::publisher simdjson::simdjson)
list(JOIN HINDSIGHT_PUBLIC_INCLUDES : public_includes)
target_compile_definitions(end_to_end_test PRIVATE
  HINDSIGHT_PUBLIC_INCLUDES="${public_includes}" HINDSIGHT_HAS_VIEWER=$<BOOL:${HINDSIGHT_VIEWER}>)
