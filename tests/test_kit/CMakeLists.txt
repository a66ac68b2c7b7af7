hindsight_test(test_kit
  SOURCES arena.cpp invariant_test.cpp link_test.cpp match_test.cpp verifier_test.cpp
  LIBRARIES hindsight::test_kit hindsight::formats)
if(NOT WIN32)
  target_sources(test_kit_test PRIVATE seeds_test.cpp) # It sets its variables and makes its files by POSIX.
endif()

# The manual's code, linked as a game would link it.
include(GuideCode)
hindsight_guide_code(${PROJECT_SOURCE_DIR}/docs/testing.md testing_guide.inc)
hindsight_test(testing_guide SOURCES testing_guide.cpp LIBRARIES hindsight::test_kit)
