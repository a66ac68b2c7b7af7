set(suites package tickets examples tanstack)
# Nearly all of its time is spent in Node.js, where a sanitizer sees nothing.
if(NOT HINDSIGHT_SANITIZERS)
  list(APPEND suites colyseus)
endif()
foreach(suite ${suites})
  add_test(NAME python.${suite} COMMAND ${HINDSIGHT_PYTHON} -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python.${suite} PROPERTIES TIMEOUT 300
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;HINDSIGHT_BIN=${PROJECT_BINARY_DIR}/bin")
endforeach()
