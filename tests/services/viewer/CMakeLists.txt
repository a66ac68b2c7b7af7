function(hindsight_viewer_test name)
  add_test(NAME viewer.${name} COMMAND ${HINDSIGHT_NODE} services/viewer/page/run.js tests/services/viewer/${name}_test.ts
    $<TARGET_FILE:hindsight> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(viewer.${name} PROPERTIES TIMEOUT 300)
endfunction()

hindsight_viewer_test(server)
if(NOT HINDSIGHT_SANITIZERS)
  foreach(name address browser firefox keyboard search sight)
    hindsight_viewer_test(${name})
  endforeach()
endif()
