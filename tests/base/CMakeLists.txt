hindsight_test(base SOURCES text_test.cpp LIBRARIES hindsight::formats)
