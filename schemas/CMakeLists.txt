hindsight_executable(generate_events
  SOURCES generator/main.cpp generator/schema_model.cpp
    generator/c_headers.cpp generator/cpp_headers.cpp generator/python_module.cpp
  LIBRARIES flatbuffers::flatbuffers)

set(event_headers
  ${HINDSIGHT_GENERATED}/include/hindsight/event_types.h
  ${HINDSIGHT_GENERATED}/schemas/c_events.hpp
  ${HINDSIGHT_GENERATED}/include/hindsight/event_types.hpp
  ${HINDSIGHT_GENERATED}/schemas/event_schema.hpp)
add_custom_command(OUTPUT ${event_headers} ${HINDSIGHT_GENERATED}/python/events.py ${HINDSIGHT_GENERATED}/python/_limits.py
  COMMAND flatbuffers::flatc --binary --schema --bfbs-comments -o ${CMAKE_CURRENT_BINARY_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/events.fbs
  COMMAND generate_events ${CMAKE_CURRENT_BINARY_DIR}/events.bfbs ${HINDSIGHT_GENERATED}
  DEPENDS events.fbs generate_events)

# What a game links: events, and building batches of them.
hindsight_library(events SOURCES ${event_headers} ${HINDSIGHT_BASE_FOR_GAMES}
  events/event_check.cpp events/event_fields.cpp events/event_store.cpp events/name.cpp events/flat_event.cpp
  batch/batch_encoder.cpp batch/batch_file.cpp batch/crc32.cpp batch/ingest_protocol.cpp)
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
