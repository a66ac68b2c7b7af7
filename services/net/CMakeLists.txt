# connect/ is compiled into the publisher, which is all that a game links of the services.
hindsight_library(listener
  SOURCES listen/access_control.cpp listen/allow_list.cpp listen/connection_cap.cpp listen/descriptor_reserve.cpp
    listen/endpoint.cpp listen/http_listener.cpp listen/refusal_log.cpp listen/router.cpp
    tickets/ticket.cpp tickets/ticket_keys.cpp
  PUBLIC hindsight::formats hindsight::publisher
  PRIVATE cppzmq OpenSSL::Crypto httplib::httplib PkgConfig::jwt simdjson::simdjson spdlog::spdlog)

# Kept apart so that Boost.Beast is compiled once.
hindsight_library(async_http
  SOURCES http/async_http_server.cpp
  PUBLIC hindsight::listener
  PRIVATE OpenSSL::SSL spdlog::spdlog)
hindsight_optimise_lightly(hindsight_async_http)
