hindsight_test(sender SOURCES follow_test.cpp LIBRARIES hindsight::program_runner)
