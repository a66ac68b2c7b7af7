hindsight_library(intake
  SOURCES http_intake.cpp intake.cpp permit.cpp post_reader.cpp quotas.cpp ticket_checker.cpp
  PUBLIC hindsight::async_http hindsight::listener hindsight::storage)
