add_library(hindsight_c SHARED hindsight.cpp)
add_library(hindsight::c ALIAS hindsight_c)
hindsight_configure(hindsight_c)
target_link_libraries(hindsight_c PRIVATE hindsight::publisher)
target_compile_definitions(hindsight_c PRIVATE HINDSIGHT_BUILDING_C HINDSIGHT_VERSION="${PROJECT_VERSION}")
target_include_directories(hindsight_c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${HINDSIGHT_GENERATED}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/schemas/include>)
set_target_properties(hindsight_c PROPERTIES OUTPUT_NAME hindsight EXPORT_NAME c
  VERSION ${PROJECT_VERSION} SOVERSION 0 CXX_VISIBILITY_PRESET hidden
  # What links it needs no C++.
  INTERFACE_COMPILE_FEATURES c_std_99)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(hindsight_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(WIN32)
  set_target_properties(hindsight_c PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
if(MINGW)
  # A game that loads the DLL was probably built by another compiler, and has none of this one's.
  target_link_options(hindsight_c PRIVATE -static)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Hidden visibility alone would leave the standard library's templates exported.
  target_link_options(hindsight_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
