hindsight_test(schemas
  SOURCES batch_test.cpp frozen_schemas_test.cpp trace_line_test.cpp
  LIBRARIES hindsight::fixtures flatbuffers::flatbuffers)
