hindsight_library(fuzz_targets SOURCES fuzzer.cpp intake_targets.cpp targets.cpp
  PUBLIC hindsight::cluster hindsight::fixtures hindsight::game hindsight::input hindsight::intake hindsight::replay
    hindsight::subscriber hindsight::webhook)
target_compile_definitions(hindsight_fuzz_targets PRIVATE HINDSIGHT_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")

if(HINDSIGHT_SANITIZERS MATCHES fuzzer)
  hindsight_executable(fuzzer SOURCES $<TARGET_OBJECTS:hindsight_fuzz_targets> LIBRARIES hindsight::fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  hindsight_test(fuzz SOURCES targets_test.cpp LIBRARIES hindsight::fuzz_targets)
endif()
