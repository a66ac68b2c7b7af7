hindsight_library(metrics
  SOURCES metrics_server.cpp verdict_metrics.cpp
  PUBLIC hindsight::listener
  PRIVATE httplib::httplib PkgConfig::prometheus spdlog::spdlog)
hindsight_optimise_lightly(hindsight_metrics)
