hindsight_test(intake
  SOURCES access_test.cpp http_test.cpp quota_test.cpp refusal_test.cpp ticket_test.cpp
  LIBRARIES hindsight::input hindsight::program_runner hindsight::recorder httplib::httplib)
