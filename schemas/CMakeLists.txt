if(CMAKE_CROSSCOMPILING)
  include(ExternalProject)
  set(generator_build ${CMAKE_CURRENT_BINARY_DIR}/generator)
  set(generator ${generator_build}/generate_events)
  if(CMAKE_HOST_WIN32)
    string(APPEND generator .exe)
  endif()
  # The other system's compiler may have been named in the environment. BUILD_ALWAYS lets a change to a source be seen.
  ExternalProject_Add(hindsight_host_generator SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/generator BINARY_DIR ${generator_build}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env --unset=CXX --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
      ${CMAKE_COMMAND} -S <SOURCE_DIR> -B <BINARY_DIR> -G ${CMAKE_GENERATOR} -DCMAKE_UNITY_BUILD=ON
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
      -DHINDSIGHT_FLATC=${HINDSIGHT_FLATC} -DHINDSIGHT_FLATBUFFERS_INCLUDE=${HINDSIGHT_FLATBUFFERS_INCLUDE}
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> BUILD_ALWAYS ON INSTALL_COMMAND ""
    BUILD_BYPRODUCTS ${generator})
else()
  add_subdirectory(generator)
  hindsight_configure(generate_events)
  set(generator generate_events)
endif()

set(event_headers
  ${HINDSIGHT_GENERATED}/include/hindsight/event_types.h
  ${HINDSIGHT_GENERATED}/schemas/c_events.hpp
  ${HINDSIGHT_GENERATED}/include/hindsight/event_types.hpp
  ${HINDSIGHT_GENERATED}/schemas/event_schema.hpp)
add_custom_command(OUTPUT ${event_headers} ${HINDSIGHT_GENERATED}/python/events.py ${HINDSIGHT_GENERATED}/python/_limits.py
  COMMAND ${HINDSIGHT_FLATC} --binary --schema --bfbs-comments -o ${CMAKE_CURRENT_BINARY_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/events.fbs
  COMMAND ${generator} ${CMAKE_CURRENT_BINARY_DIR}/events.bfbs ${HINDSIGHT_GENERATED}
  DEPENDS events.fbs ${generator})

# What a game links: events, and building batches of them.
hindsight_library(events SOURCES ${event_headers} ${HINDSIGHT_BASE_FOR_GAMES}
  events/event_check.cpp events/event_fields.cpp events/event_store.cpp events/name.cpp events/flat_event.cpp
  batch/batch_encoder.cpp batch/batch_file.cpp batch/crc32.cpp batch/ingest_protocol.cpp)
if(CMAKE_CROSSCOMPILING)
  add_dependencies(hindsight_events hindsight_host_generator)
endif()
target_include_directories(hindsight_events SYSTEM PUBLIC $<BUILD_INTERFACE:${HINDSIGHT_GENERATED}/include>)
hindsight_schemas(hindsight_events events.fbs batch.fbs ingest.fbs)

if(HINDSIGHT_TEST_KIT)
  # What the tools and the test kit add: reading untrusted batches, and traces.
  hindsight_library(formats
    SOURCES ${HINDSIGHT_BASE_FOR_TOOLS}
      batch_tools/batch_reader.cpp batch_tools/upgrade.cpp
      trace/trace_fields.cpp trace/trace_parser.cpp trace/trace_values.cpp trace/trace_writer.cpp
    PUBLIC hindsight::events fmt::fmt $<BUILD_INTERFACE:Boost::headers>
    PRIVATE simdjson::simdjson)
  hindsight_inline_freely(formats)
  hindsight_uses_exceptions(formats)
endif()
