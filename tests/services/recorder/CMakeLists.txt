hindsight_test(recorder
  SOURCES access_test.cpp publisher_test.cpp recorder_test.cpp
  LIBRARIES hindsight::fixtures hindsight::input hindsight::recorder cppzmq)
