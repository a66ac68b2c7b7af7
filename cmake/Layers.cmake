# Fails the build if a folder includes a header from one that it may not use (docs/architecture.md).

if(NOT CMAKE_SCRIPT_MODE_FILE)
  add_custom_target(hindsight_layers ALL COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_FILE})
  return()
endif()

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

function(forbid folder others)
  file(GLOB_RECURSE files RELATIVE ${root} ${root}/${folder}/*.[ch]pp)
  foreach(file IN LISTS files)
    file(STRINGS ${root}/${file} includes REGEX "^#include \"(${others}|tests)/")
    if(includes)
      message(SEND_ERROR "${file} reaches outside its layer: ${includes}")
    endif()
  endforeach()
endfunction()

forbid(schemas "prediction|storage|replay|services")
forbid(prediction "storage|replay|services")
forbid(storage "prediction|replay|services")
forbid(replay "prediction|services")
forbid(services tests)
