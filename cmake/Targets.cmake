# How every target of the project is declared.

include(CheckLinkerFlag)

set(HINDSIGHT_GENERATED ${PROJECT_BINARY_DIR}/generated)

# The folders of the headers that are installed, which docs/interface.md lists.
set(HINDSIGHT_PUBLIC_INCLUDES schemas prediction services/c services/net services/publisher)
if(HINDSIGHT_TOOLS)
  list(APPEND HINDSIGHT_PUBLIC_INCLUDES services/subscriber)
endif()
if(HINDSIGHT_TEST_KIT)
  list(APPEND HINDSIGHT_PUBLIC_INCLUDES test_kit)
endif()
list(TRANSFORM HINDSIGHT_PUBLIC_INCLUDES PREPEND ${PROJECT_SOURCE_DIR}/)
list(APPEND HINDSIGHT_PUBLIC_INCLUDES ${HINDSIGHT_GENERATED})
list(TRANSFORM HINDSIGHT_PUBLIC_INCLUDES APPEND /include/)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_program(HINDSIGHT_CCACHE ccache)
  if(HINDSIGHT_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${HINDSIGHT_CCACHE})
  endif()
  check_linker_flag(CXX -fuse-ld=mold HINDSIGHT_HAS_MOLD)
  if(HINDSIGHT_HAS_MOLD AND NOT WIN32)
    add_link_options(-fuse-ld=mold)
  endif()
  # GCC otherwise spends a tenth of its time collecting its own garbage.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=786432>")
endif()

if(HINDSIGHT_SANITIZERS)
  add_compile_options(-fsanitize=${HINDSIGHT_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HINDSIGHT_SANITIZERS})
endif()

function(hindsight_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${HINDSIGHT_GENERATED})
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
  endif()
  # GCC 12 reports these inside the standard library, for correct code, once it inlines.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-stringop-overflow) # Later ones add these.
  endif()
endfunction()

# hindsight_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes hindsight_NAME, also called hindsight::NAME.
# Headers in the folder's include/ are public. A unity build compiles it as one file, so that headers are read once and small
# calls are inlined.
function(hindsight_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(hindsight_${name} STATIC ${ARG_SOURCES})
  add_library(hindsight::${name} ALIAS hindsight_${name})
  hindsight_configure(hindsight_${name})
  set_target_properties(hindsight_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(hindsight_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(hindsight_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  endif()
endfunction()

# For a library that works on every event. In a unity build GCC spends its allowance for inlining early, and then
# leaves even std::min as a call.
function(hindsight_inline_freely name)
  target_compile_options(hindsight_${name} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=inline-unit-growth=200>")
endfunction()

# For targets whose time goes to waiting, or to calls into other libraries. It shortens a first build.
function(hindsight_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O1>")
  endforeach()
endfunction()

# For a library of the test kit, which a game may embed in a build that has exceptions turned off.
function(hindsight_uses_exceptions name)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT MSVC)
    target_compile_options(hindsight_${name} PRIVATE -fexceptions)
  endif()
endfunction()

# hindsight_executable(NAME SOURCES ... [LIBRARIES ...]) makes bin/NAME.
function(hindsight_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  hindsight_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
endfunction()

# hindsight_test(NAME SOURCES ... [LIBRARIES ...]) makes bin/NAME_test and registers its cases with CTest.
function(hindsight_test name)
  hindsight_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE HINDSIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test bodies costs more time than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

# hindsight_benchmark(NAME SOURCES ... [LIBRARIES ...]) makes bin/NAME_benchmark.
function(hindsight_benchmark name)
  hindsight_executable(${name}_benchmark ${ARGN})
  target_link_libraries(${name}_benchmark PRIVATE benchmark::benchmark_main)
endfunction()

# hindsight_schemas(TARGET FILE.fbs ...) lets TARGET and what links it include "schemas/FILE_generated.h".
function(hindsight_schemas target)
  file(GLOB all_schemas ${PROJECT_SOURCE_DIR}/schemas/*.fbs)
  foreach(schema IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH schema)
    cmake_path(GET schema STEM stem)
    set(header ${HINDSIGHT_GENERATED}/schemas/${stem}_generated.h)
    add_custom_command(OUTPUT ${header}
      COMMAND ${HINDSIGHT_FLATC} --cpp --cpp-std c++17 -o ${HINDSIGHT_GENERATED}/schemas ${schema}
      DEPENDS ${schema} ${all_schemas})
    target_sources(${target} PRIVATE ${header})
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${HINDSIGHT_FLATBUFFERS_INCLUDE}>")
endfunction()
