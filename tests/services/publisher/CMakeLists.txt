hindsight_test(publisher
  SOURCES connection_test.cpp file_test.cpp fork_test.cpp
  LIBRARIES hindsight::input hindsight::publisher hindsight::program_runner)
