hindsight_library(publisher
  SOURCES connection.cpp curve.cpp delivery.cpp outlet.cpp publisher.cpp ring_source.cpp spool.cpp
  PUBLIC hindsight::events
  PRIVATE cppzmq Threads::Threads)
