# connect/ is compiled into the publisher, which is all that a game links of the services.
hindsight_library(listener
  SOURCES listen/access_control.cpp listen/allow_list.cpp listen/connection_cap.cpp listen/endpoint.cpp
    listen/http_listener.cpp listen/router.cpp
  PUBLIC hindsight::formats hindsight::publisher
  PRIVATE cppzmq PkgConfig::httplib spdlog::spdlog)
