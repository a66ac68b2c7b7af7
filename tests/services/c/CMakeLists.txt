hindsight_test(c SOURCES c_interface_test.cpp LIBRARIES hindsight::c hindsight::program_runner)
