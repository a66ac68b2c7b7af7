hindsight_test(c
  SOURCES allocation_count.cpp c_interface_test.cpp
  LIBRARIES hindsight::c hindsight::program_runner)
