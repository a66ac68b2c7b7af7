hindsight_library(metrics
  SOURCES metrics_server.cpp
  PUBLIC hindsight::listener
  PRIVATE PkgConfig::httplib PkgConfig::prometheus spdlog::spdlog)
