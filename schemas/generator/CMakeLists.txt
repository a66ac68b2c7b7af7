# It runs during the build. So a cross-compiling build also makes this folder by itself, for the machine that it is on.
cmake_minimum_required(VERSION 3.22)
project(HindsightGenerator LANGUAGES CXX)
if(NOT HINDSIGHT_FLATC)
  include(../../cmake/FlatBuffers.cmake)
endif()

add_executable(generate_events main.cpp schema_model.cpp c_headers.cpp cpp_headers.cpp python_module.cpp)
# The expression keeps a generator of several configurations from adding a folder.
set_target_properties(generate_events PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
target_compile_features(generate_events PRIVATE cxx_std_20)
target_include_directories(generate_events PRIVATE ../..)
target_include_directories(generate_events SYSTEM PRIVATE ${HINDSIGHT_FLATBUFFERS_INCLUDE})
