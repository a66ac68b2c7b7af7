hindsight_test(end_to_end
  SOURCES auditing_test.cpp bad_input_test.cpp faults_test.cpp playing_test.cpp samples_test.cpp
  LIBRARIES hindsight::program_runner hindsight::publisher simdjson::simdjson)
