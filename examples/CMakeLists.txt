hindsight_executable(prediction_example SOURCES prediction.cpp LIBRARIES hindsight::prediction)
add_test(NAME examples.prediction COMMAND prediction_example)
set_tests_properties(examples.prediction PROPERTIES PASS_REGULAR_EXPRESSION "^\
predicted: client 90, server 100
confirmed: client 90, server 90
predicted: client 80, server 90
rejected: client 90, server 90
$")

include(GuideCode)
hindsight_guide_code(${PROJECT_SOURCE_DIR}/docs/runtime.md runtime_guide.inc)
hindsight_executable(runtime_guide SOURCES runtime_guide.cpp LIBRARIES hindsight::publisher hindsight::test_kit)
if(HINDSIGHT_TOOLS)
  add_test(NAME examples.runtime_guide
    COMMAND sh -c "rm -f guide.hsb && \"$0\" && \"$1\" verify guide.hsb --fail-on warning" $<TARGET_FILE:runtime_guide> $<TARGET_FILE:hindsight>)
endif()

# The tests in tests/python run this, and the Python, Node.js, TanStack and Colyseus examples.
hindsight_executable(own_prediction SOURCES c/own_prediction.c LIBRARIES hindsight::c)
set_target_properties(own_prediction PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
