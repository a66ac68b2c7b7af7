hindsight_test(publisher
  SOURCES file_test.cpp
  LIBRARIES hindsight::input hindsight::publisher hindsight::program_runner)
