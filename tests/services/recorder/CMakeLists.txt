hindsight_test(recorder
  SOURCES publisher_test.cpp recorder_test.cpp write_loop_test.cpp
  LIBRARIES hindsight::fixtures hindsight::input hindsight::recorder cppzmq)
