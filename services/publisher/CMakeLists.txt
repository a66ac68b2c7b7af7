hindsight_library(publisher
  SOURCES ../net/connect/connection.cpp ../net/connect/curve.cpp ../net/connect/frames.cpp
    append_file.cpp delivery.cpp file_transport.cpp transport.cpp publisher.cpp ring_source.cpp spool.cpp
  PUBLIC hindsight::events
  PRIVATE libzmq Threads::Threads)
target_include_directories(hindsight_publisher PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/services/net/include>)
