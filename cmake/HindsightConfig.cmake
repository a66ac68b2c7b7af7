# find_package(Hindsight)                        hindsight::prediction, hindsight::publisher and hindsight::c
# find_package(Hindsight COMPONENTS c)           only hindsight::c, which needs no other package
# find_package(Hindsight COMPONENTS subscriber)  also hindsight::subscriber
# find_package(Hindsight COMPONENTS test_kit)    also hindsight::test_kit

include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/HindsightC.cmake)

if(CMAKE_CXX_COMPILER_LOADED AND NOT "${Hindsight_FIND_COMPONENTS}" STREQUAL "c")
  find_dependency(Threads)
  find_package(cppzmq QUIET)
  if(NOT TARGET libzmq)
    find_dependency(ZeroMQ)
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/HindsightGame.cmake)
  if("subscriber" IN_LIST Hindsight_FIND_COMPONENTS OR "test_kit" IN_LIST Hindsight_FIND_COMPONENTS)
    find_dependency(fmt)
    find_dependency(simdjson)
    include(${CMAKE_CURRENT_LIST_DIR}/HindsightFormats.cmake OPTIONAL)
    include(${CMAKE_CURRENT_LIST_DIR}/HindsightTestKit.cmake OPTIONAL)
    include(${CMAKE_CURRENT_LIST_DIR}/HindsightSubscriber.cmake OPTIONAL)
  endif()
endif()

foreach(_hindsight_component IN LISTS Hindsight_FIND_COMPONENTS)
  if(TARGET hindsight::${_hindsight_component})
    set(Hindsight_${_hindsight_component}_FOUND TRUE)
  elseif(Hindsight_FIND_REQUIRED_${_hindsight_component})
    set(Hindsight_FOUND FALSE)
    set(Hindsight_NOT_FOUND_MESSAGE "there is no component ${_hindsight_component} for this project's languages")
  endif()
endforeach()
