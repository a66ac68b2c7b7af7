hindsight_test(c
  SOURCES allocation_count.cpp c_interface_test.cpp
  LIBRARIES hindsight::c hindsight::program_runner)
if(HINDSIGHT_SANITIZERS)
  target_compile_definitions(c_test PRIVATE HINDSIGHT_SANITIZED)
endif()
