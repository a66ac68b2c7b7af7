# Guarded sockets, which whatever serves publishers or subscribers stands on.
hindsight_library(listener
  SOURCES allow_list.cpp gate.cpp switchboard.cpp
  PUBLIC hindsight::process hindsight::publisher
  PRIVATE cppzmq spdlog::spdlog)

hindsight_library(recorder
  SOURCES committer.cpp housekeeping.cpp intake.cpp metrics_server.cpp recorder.cpp
  PUBLIC hindsight::feed hindsight::listener hindsight::storage
  PRIVATE PkgConfig::httplib PkgConfig::prometheus spdlog::spdlog)
