cmake_minimum_required(VERSION 3.25)
project(Hindsight VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A flight recorder and verifier for client-side prediction in games")

# A game that embeds this project gets only what it links: the runtime and the publisher.
option(HINDSIGHT_TOOLS "Build the log, replay and the hindsight program" ${PROJECT_IS_TOP_LEVEL})
option(HINDSIGHT_VIEWER "Build the debugger, which needs Node.js" ${HINDSIGHT_TOOLS})
option(HINDSIGHT_TESTS "Build the tests, examples and benchmarks" ${HINDSIGHT_TOOLS})
set(HINDSIGHT_SANITIZERS "" CACHE STRING "Passed to -fsanitize=, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Targets)

add_subdirectory(schemas)
add_subdirectory(prediction)
if(HINDSIGHT_TOOLS)
  include(Layers)
  add_subdirectory(storage)
  add_subdirectory(replay)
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
