hindsight_library(metrics
  SOURCES metrics_server.cpp verdict_metrics.cpp
  PUBLIC hindsight::listener
  PRIVATE PkgConfig::httplib PkgConfig::prometheus spdlog::spdlog)
