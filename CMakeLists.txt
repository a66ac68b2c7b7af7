cmake_minimum_required(VERSION 3.22)
project(Hindsight VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A flight recorder and verifier for client-side prediction in games")

# A game that embeds this project, or builds it for another system than Linux, gets only what it links: the runtime and the
# publisher.
include(CMakeDependentOption)
cmake_dependent_option(HINDSIGHT_TOOLS "Build the log, replay and the hindsight program" ${PROJECT_IS_TOP_LEVEL}
  "CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)
cmake_dependent_option(HINDSIGHT_TEST_KIT "Build the test kit, which the tools always include" OFF "NOT HINDSIGHT_TOOLS" ON)
option(HINDSIGHT_VIEWER "Build the debugger, which needs Node.js" ${HINDSIGHT_TOOLS})
cmake_dependent_option(HINDSIGHT_TESTS "Build the tests, examples and benchmarks" ${HINDSIGHT_TOOLS} HINDSIGHT_TEST_KIT OFF)
set(HINDSIGHT_SANITIZERS "" CACHE STRING "Passed to -fsanitize=, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Targets)

add_subdirectory(base)
add_subdirectory(schemas)
add_subdirectory(prediction)
if(HINDSIGHT_TOOLS)
  include(Layers)
  add_subdirectory(storage)
endif()
if(HINDSIGHT_TEST_KIT)
  add_subdirectory(replay)
  add_subdirectory(test_kit)
endif()
add_subdirectory(services)
if(HINDSIGHT_TOOLS)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(Install)
endif()

if(HINDSIGHT_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
